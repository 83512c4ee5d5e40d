//! A view's page, before any answer has arrived, and the files that it loads.

use filterlab_view::html::sentence;
use maud::{DOCTYPE, Markup, html};

use crate::sample::Sample;
use crate::view::{Panel, View};
use crate::views::{VIEWS, demands};

const SCRIPT: &str = "text/javascript; charset=utf-8";
const STYLE: &str = "text/css; charset=utf-8";

/// Each file's path, type and content.
pub const FILES: &[(&str, &str, &str)] = &[
    ("/answer.js", SCRIPT, include_str!("../page/answer.js")),
    ("/dom.js", SCRIPT, include_str!("../page/dom.js")),
    ("/field.js", SCRIPT, include_str!("../page/field.js")),
    ("/main.js", SCRIPT, include_str!("../page/main.js")),
    ("/panel.js", SCRIPT, include_str!("../page/panel.js")),
    ("/server.js", SCRIPT, include_str!("../page/server.js")),
    ("/words.js", SCRIPT, include_str!("../page/words.js")),
    ("/layout.css", STYLE, include_str!("../page/layout.css")),
    ("/parts.css", STYLE, include_str!("../page/parts.css")),
    ("/icon.svg", "image/svg+xml", include_str!("../page/icon.svg")),
];

/// `run` tells this start of the program from any other.
pub fn page(view: &View, sample: &Sample, run: &str) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (view.tab) " · filterlab" }
                link rel="icon" href="/icon.svg";
                link rel="stylesheet" href="/layout.css";
                link rel="stylesheet" href="/parts.css";
                script type="module" src="/main.js" {}
            }
            body data-run=(run) {
                a.skip href="#view" { "Skip to the view" }
                header.top {
                    a.brand href="/" { img src="/icon.svg" alt="" width="22" height="22"; "filterlab" }
                    nav aria-label="Views" {
                        @for other in VIEWS {
                            a href=(other.path) aria-current=[(other.path == view.path).then_some("page")] {
                                (other.tab)
                            }
                        }
                    }
                }
                main #view {
                    h1 { (view.question) }
                    p.lead { (sentence(view.lead)) " " a href="#terms" { "Terms" } }
                    @if view.uses_blocks { p.source { (sample.description()) } }
                    noscript {
                        p.fault {
                            "This page needs JavaScript. " code { "filterlab report" } " writes one that does not."
                        }
                    }
                    @for one in view.panels { (panel(one, sample)) }
                    p.actions.keeping {
                        button #make-link { "Make a link" }
                        button #reset { "Reset this view" }
                        span.note { "Words that you type stay in this tab. Only a link made here holds them." }
                        input #link readonly hidden aria-label="A link to this view and its settings";
                    }
                    section #terms {
                        h2 { "Terms" }
                        dl { @for (term, meaning) in view.terms { div { dt { (term) } dd { (meaning) } } } }
                    }
                }
            }
        }
    };
    page.into()
}

fn panel(panel: &Panel, sample: &Sample) -> Markup {
    if let Some(lack) = demands::lack(panel, sample) {
        return html! {
            section.panel.lacking #(panel.id) { header { h2 { (panel.title) } p { (sentence(&lack)) } } }
        };
    }
    html! {
        section.panel.wide[panel.wide] #(panel.id) {
            header { h2 { (panel.title) } p { (sentence(panel.introduction)) } }
            form autocomplete="off" { @for field in (panel.fields)(sample) { (field.control()) } }
            div.answers {
                @for number in 0..panel.answers.len() {
                    div.answer data-path={ "/answer/" (panel.id) "/" (number) } aria-busy="true" {
                        label.progress hidden { span {} progress {} }
                        p.no-answer role="status" {}
                        div.content tabindex="-1" {}
                    }
                }
            }
        }
    }
}
