//! HTTP, on loopback only. A request can name a view, an embedded file or an answer, and no more.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use oxhttp::model::header::{self, HeaderName};
use oxhttp::model::{Body, HeaderValue, Method, Request, Response, StatusCode};
use serde_json::json;

use crate::ask::{Ask, Lab};
use crate::field::Fault;
use crate::flags;
use crate::jobs::{Jobs, Question, Status};
use crate::page::{FILES, page};
use crate::view::Panel;
use crate::views::{VIEWS, demands};

/// Room for the largest `filterload`, as spaced hex.
const FORM_BYTES: u64 = 256 << 10;
const TEXT: &str = "text/plain; charset=utf-8";
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// The server, once it has its port.
pub struct Listening {
    pub url: String,
    server: oxhttp::ListeningServer,
}

impl Listening {
    pub fn serve_for_ever(self) -> io::Result<()> {
        self.server.join()
    }
}

/// Port 0 stands for any free one.
pub fn listen(lab: Lab, port: u16) -> io::Result<Listening> {
    // oxhttp does not tell which port it was given, so one is found first.
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?.local_addr()?;
    let run = format!("{:016x}", RandomState::new().hash_one(address));
    let site = Site { lab: Arc::new(lab), jobs: Jobs::start()?, port: address.port(), run };
    let server = oxhttp::Server::new(move |request| site.respond(request)).bind(address).spawn()?;
    Ok(Listening { url: format!("http://{address}/"), server })
}

struct Site {
    lab: Arc<Lab>,
    jobs: Jobs,
    port: u16,
    /// Random, so that a page can tell when the program was started again.
    run: String,
}

impl Site {
    fn respond(&self, request: &mut Request<Body>) -> Response<Body> {
        if !self.is_own(request) {
            return response(StatusCode::FORBIDDEN, TEXT, "this server answers its own page only");
        }
        let path = request.uri().path().to_owned();
        let view = VIEWS.iter().find(|view| view.path == path);
        let file = FILES.iter().find(|file| file.0 == path);
        match (request.method().clone(), view, file, answer_at(&path)) {
            (Method::GET, Some(view), ..) => response(
                StatusCode::OK,
                "text/html; charset=utf-8",
                page(view, &self.lab.sample, &self.run),
            ),
            (Method::GET, _, Some(&(_, kind, content)), _) => {
                response(StatusCode::OK, kind, content)
            }
            (Method::POST, .., Some((panel, number))) => {
                let status = self.ask(panel, number, path, request);
                reply(status.unwrap_or_else(Status::Refused), &self.run)
            }
            (Method::POST, ..) if path == "/leave" => {
                self.jobs.leave(open_page(request));
                response(StatusCode::OK, TEXT, "")
            }
            (_, None, None, None) => response(StatusCode::NOT_FOUND, TEXT, "no such page"),
            _ => response(StatusCode::METHOD_NOT_ALLOWED, TEXT, "not with this method"),
        }
    }

    /// The host keeps out a foreign name that resolves to loopback, and the origin another site's page.
    fn is_own(&self, request: &Request<Body>) -> bool {
        let port = if self.port == 80 { String::new() } else { format!(":{}", self.port) };
        let is_own = |name: HeaderName, scheme: &str| {
            let own = ["127.0.0.1", "localhost"].map(|host| format!("{scheme}{host}{port}"));
            request.headers().get_all(name).iter().all(|value| own.iter().any(|own| own == value))
        };
        request.headers().contains_key(header::HOST)
            && is_own(header::HOST, "")
            && is_own(header::ORIGIN, "http://")
    }

    fn ask(
        &self,
        panel: &'static Panel,
        number: usize,
        path: String,
        request: &mut Request<Body>,
    ) -> Result<Status, Fault> {
        let mut form = Vec::new();
        if request.body_mut().take(FORM_BYTES + 1).read_to_end(&mut form)? as u64 > FORM_BYTES {
            return Err(
                format!("the settings are over the limit of {} KiB", FORM_BYTES >> 10).into()
            );
        }
        if let Some(lack) = demands::lack(panel, &self.lab.sample) {
            return Err(lack.into());
        }
        let (lab, settings) = (self.lab.clone(), panel.settings(&self.lab.sample, &form)?);
        let pace = demands::pace(panel, number, &settings);
        let question = Question { answer: path, settings: settings.clone() };
        Ok(self.jobs.ask(open_page(request), question, pace, move |observer| {
            let answer = panel.answers[number](&Ask { lab: &lab, settings: &settings, observer });
            let reword = |fault| flags::reword(fault, &(panel.fields)(&lab.sample), &settings);
            answer.map(String::from).map_err(reword)
        }))
    }
}

/// The query tells one open page from another.
fn open_page(request: &Request<Body>) -> &str {
    request.uri().query().unwrap_or_default()
}

/// `/answer/PANEL/NUMBER`
fn answer_at(path: &str) -> Option<(&'static Panel, usize)> {
    let (id, number) = path.strip_prefix("/answer/")?.split_once('/')?;
    let panel = VIEWS.iter().flat_map(|view| view.panels).find(|panel| panel.id == id)?;
    Some((panel, number.parse().ok().filter(|&number| number < panel.answers.len())?))
}

/// As `Reply` in `page/server.js`.
fn reply(status: Status, run: &str) -> Response<Body> {
    let (code, mut body) = match status {
        Status::Answered(html) => (StatusCode::OK, json!({"status": "answered", "html": html})),
        Status::Working { stage, done, total } => (
            StatusCode::ACCEPTED,
            json!({"status": "working", "stage": stage, "done": done, "total": total}),
        ),
        Status::Refused(Fault { field, message, secret, word }) => (
            StatusCode::UNPROCESSABLE_ENTITY,
            json!({"status": "refused", "field": field, "message": message, "secret": secret, "word": word}),
        ),
    };
    body["run"] = run.into();
    response(code, "application/json", body.to_string())
}

fn response(status: StatusCode, kind: &'static str, body: impl Into<Body>) -> Response<Body> {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    for (name, value) in [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "strict-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
