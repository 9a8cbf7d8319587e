//! Assertions on a text that show it when they fail.

pub trait AssertText {
    fn assert_contains(&self, words: &str);
    fn assert_lacks(&self, words: &str);
}

impl AssertText for str {
    #[track_caller]
    fn assert_contains(&self, words: &str) {
        assert!(self.contains(words), "`{words}` is missing from:\n{self}");
    }

    #[track_caller]
    fn assert_lacks(&self, words: &str) {
        assert!(!self.contains(words), "`{words}` should not be in:\n{self}");
    }
}
