//! The instruction sets that a sweep is compiled for. All give the same bits.
//!
//! Each architecture has its own enum of them, with the same methods.

#[cfg(not(target_arch = "x86_64"))]
mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

#[cfg(not(target_arch = "x86_64"))]
pub(crate) use portable::PortableInstructions as Instructions;
#[cfg(target_arch = "x86_64")]
pub(crate) use x86::X86Instructions as Instructions;

impl Instructions {
    /// The fastest that this processor has.
    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self::Baseline)
    }
}
