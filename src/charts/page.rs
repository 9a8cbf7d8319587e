//! A report: `index.html`, which needs no other file, with its plots and their data beside it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use rayon::prelude::*;

use super::film::Picture;
use super::plot::{Figure, raster};
use super::table::escape_markdown;
use super::{Cell, Table};
use crate::common::words::slug;
use crate::common::{Result, atomic};

/// PNG pixels to a CSS pixel: 300 dots per inch at a journal's full text width.
const PNG_ZOOM: f32 = 2.5;

/// Lists the names of the plots that the last report wrote.
const MANIFEST: &str = ".plots";

/// Markdown with more sections than this lists them first.
const LONG_PAGE: usize = 10;
const STILLS_IN_A_ROW: usize = 5;

enum Item {
    Section {
        title: String,
        anchor: String,
    },
    Heading(String),
    Paragraph(String),
    /// A command line.
    Code(String),
    Remarks(Vec<String>),
    Table(Table),
    /// Folded away until it is asked for, so that a browser need not lay it out.
    LongTable(String, Table),
    /// Files beside the page.
    Links(Vec<String>),
    /// Each with its file's name and its caption.
    Stills(Vec<(String, String, Picture)>),
    Plot {
        name: String,
        figure: Figure,
        caption: String,
    },
}

pub(crate) struct Page {
    title: String,
    items: Vec<Item>,
    names: BTreeSet<String>,
}

impl Page {
    pub fn new(title: &str) -> Self {
        Self {
            title: title.to_owned(),
            items: Vec::new(),
            names: BTreeSet::new(),
        }
    }

    /// A slug of `name` that nothing else on the page has.
    fn unique(&mut self, name: &str) -> String {
        let base = slug(name);
        let mut names =
            std::iter::once(base.clone()).chain((2_u64..).map(|number| format!("{base}-{number}")));
        names
            .find(|name| self.names.insert(name.clone()))
            .unwrap_or_default()
    }

    pub fn section(&mut self, title: &str) {
        let anchor = self.unique(&format!("section {title}"));
        self.items.push(Item::Section {
            title: title.to_owned(),
            anchor,
        });
    }

    pub fn heading(&mut self, text: impl Into<String>) {
        self.items.push(Item::Heading(text.into()));
    }

    pub fn paragraph(&mut self, text: impl Into<String>) {
        self.items.push(Item::Paragraph(text.into()));
    }

    pub fn code(&mut self, line: &str) {
        self.items
            .push(Item::Code(line.replace(char::is_control, " ")));
    }

    /// Adds the content of a page whose files have other names than this one's.
    pub fn append(&mut self, other: Self) {
        self.items.extend(other.items);
        self.names.extend(other.names);
    }

    /// A list in small print.
    pub fn remarks(&mut self, lines: Vec<String>) {
        if !lines.is_empty() {
            self.items.push(Item::Remarks(lines));
        }
    }

    pub fn table(&mut self, table: Table) {
        self.items.push(Item::Table(table));
    }

    pub fn long_table(&mut self, summary: &str, table: Table) {
        self.items.push(Item::LongTable(summary.to_owned(), table));
    }

    /// Every table, each under a comment with its headings.
    pub fn latex(&self) -> String {
        let part = |item: &Item| match item {
            Item::Section { title: text, .. } | Item::Heading(text) => {
                format!("% {}\n", Cell::from(text).text)
            }
            Item::Table(table) | Item::LongTable(_, table) => table.latex() + "\n",
            _ => String::new(),
        };
        format!(
            "% These tables need \\usepackage{{booktabs}}.\n{}",
            self.items.iter().map(part).collect::<String>()
        )
    }

    /// The page as Markdown that shows the plots' SVG files.
    fn markdown(&self) -> String {
        let part = |item: &Item| match item {
            Item::Section { title, .. } => format!("## {}\n", escape_markdown(title)),
            Item::Heading(text) => format!("### {}\n", escape_markdown(text)),
            Item::Paragraph(text) => format!("{}\n", escape_markdown(text)),
            Item::Code(line) => format!("    {line}\n"),
            Item::Remarks(lines) => lines
                .iter()
                .map(|line| format!("- {}\n", escape_markdown(line)))
                .collect(),
            Item::Table(table) | Item::LongTable(_, table) => table.markdown(),
            Item::Plot { name, caption, .. } => {
                format!(
                    "![{name}]({name}.svg)\n\n{} ([data]({name}.csv))\n",
                    escape_markdown(caption)
                )
            }
            Item::Stills(stills) => stills
                .chunks(STILLS_IN_A_ROW)
                .map(stills_markdown)
                .collect::<Vec<_>>()
                .join("\n"),
            Item::Links(_) => String::new(),
        };
        let link = |item: &Item| match item {
            Item::Section { title, .. } => {
                Some(format!("[{}](#{})", escape_markdown(title), slug(title)))
            }
            _ => None,
        };
        let (mut parts, contents): (Vec<String>, Vec<String>) = (
            self.items.iter().map(part).collect(),
            self.items.iter().filter_map(link).collect(),
        );
        if contents.len() > LONG_PAGE {
            parts.insert(
                self.items
                    .iter()
                    .take_while(|item| link(item).is_none())
                    .count(),
                contents.join(" · ") + "\n",
            );
        }
        let parts = parts.into_iter().filter(|text| !text.is_empty());
        std::iter::once(format!("# {}\n", escape_markdown(&self.title)))
            .chain(parts)
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub fn links(&mut self, files: &[&str]) {
        self.items.push(Item::Links(
            files.iter().map(|&file| file.to_owned()).collect(),
        ));
    }

    /// Pictures with their captions, side by side. Their files are named after `name`.
    pub fn stills(&mut self, name: &str, pictures: impl IntoIterator<Item = (String, Picture)>) {
        let named = (1..).zip(pictures).map(|(number, (caption, picture))| {
            (self.unique(&format!("{name} {number}")), caption, picture)
        });
        let stills = named.collect();
        self.items.push(Item::Stills(stills));
    }

    pub fn gallery(&mut self, name: &str, stills: Vec<super::film::Still>) {
        self.stills(
            name,
            stills
                .into_iter()
                .map(|still| (still.caption, still.picture)),
        );
    }

    /// A plot whose files are named after `name`.
    pub fn plot(&mut self, name: &str, figure: Figure, caption: impl Into<String>) {
        let name = self.unique(name);
        self.items.push(Item::Plot {
            name,
            figure,
            caption: caption.into(),
        });
    }

    /// Writes the plots and then the page, and returns the page's path.
    pub fn write(&self, folder: &Path) -> Result<PathBuf> {
        let parts: Vec<Markup> = self
            .items
            .par_iter()
            .map(|item| item.write(folder))
            .collect::<Result<_>>()?;
        let is_section = |item: &&Item| matches!(item, Item::Section { .. });
        let introduction = self
            .items
            .iter()
            .take_while(|item| !is_section(item))
            .count();
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    h1 { (self.title) }
                    @for part in &parts[..introduction] { (part) "\n" }
                    @if self.items.iter().filter(is_section).count() > 2 {
                        nav { @for item in &self.items {
                            @if let Item::Section { title, anchor } = item { a href={ "#" (anchor) } { (title) } }
                        } }
                    }
                    @for part in &parts[introduction..] { (part) "\n" }
                }
            }
        };
        atomic::write(&folder.join("index.md"), self.markdown().as_bytes())?;
        let path = folder.join("index.html");
        atomic::write(&path, page.into_string().as_bytes())?;
        self.remove_stale_plots(folder).map(|()| path)
    }

    /// Deletes the plots of the report that was here before, which would else pass for this one's.
    fn remove_stale_plots(&self, folder: &Path) -> Result<()> {
        let listed = std::fs::read_to_string(folder.join(MANIFEST)).unwrap_or_default();
        for name in listed
            .lines()
            .filter(|name| !self.names.contains(*name) && slug(name) == *name)
        {
            ["svg", "png", "csv"].into_iter().for_each(|extension| {
                _ = std::fs::remove_file(folder.join(format!("{name}.{extension}")))
            });
        }
        let names = self
            .names
            .iter()
            .filter(|name| !name.starts_with("section-"));
        atomic::write(
            &folder.join(MANIFEST),
            names
                .map(|name| format!("{name}\n"))
                .collect::<String>()
                .as_bytes(),
        )
    }
}

/// A table, which is the one way to set pictures side by side under their captions.
fn stills_markdown(stills: &[(String, String, Picture)]) -> String {
    let row = |cell: &dyn Fn(&str, String) -> String| -> String {
        stills
            .iter()
            .map(|(name, caption, _)| format!("| {} ", cell(name, escape_markdown(caption))))
            .collect::<String>()
            + "|\n"
    };
    row(&|_, caption| caption)
        + &row(&|_, _| "---".to_owned())
        + &row(&|name, caption| format!("![{caption}]({name}.png)"))
}

impl Item {
    /// Writes the item's own files, and returns its part of the page.
    fn write(&self, folder: &Path) -> Result<Markup> {
        Ok(match self {
            Self::Section { title, anchor } => html! { h2 id=(anchor) { (title) } },
            Self::Heading(text) => html! { h3 { (text) } },
            Self::Paragraph(text) => html! { p { (text) } },
            Self::Code(line) => html! { pre { (line) } },
            Self::Remarks(lines) => html! { ul { @for line in lines { li { (line) } } } },
            Self::Table(table) => table.html(),
            Self::LongTable(title, table) => {
                html! { details open[table.rows.len() <= 100] { summary { (title) } (table.html()) } }
            }
            Self::Links(files) => {
                html! { p { "Files:" @for file in files { " " a href=(file) { (file) } } } }
            }
            Self::Stills(stills) => html! {
                div.stills { @for (name, caption, picture) in stills {
                    @let png = picture.png()?;
                    @let () = atomic::write(&folder.join(format!("{name}.png")), &png)?;
                    figure { img src={ "data:image/png;base64," (BASE64_STANDARD.encode(png)) } alt=(caption); figcaption { (caption) } }
                } }
            },
            Self::Plot {
                name,
                figure,
                caption,
            } => {
                let svg = figure.svg();
                let files = [
                    ("svg", svg.clone().into_bytes()),
                    ("png", raster::png(&svg, PNG_ZOOM)?),
                    ("csv", figure.csv()?),
                ];
                for (extension, bytes) in &files {
                    atomic::write(&folder.join(format!("{name}.{extension}")), bytes)?;
                }
                html! {
                    figure {
                        div.scroll.wide[figure.columns > 1] { (PreEscaped(svg)) }
                        figcaption {
                            (caption)
                            @for (extension, _) in &files { " " a href={ (name) "." (extension) } { (extension.to_uppercase()) } }
                        }
                    }
                }
            }
        })
    }
}
