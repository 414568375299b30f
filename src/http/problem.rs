//! Every way a request can fail, and the one mapping from those to RFC 9457 problems.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;

use crate::engine::EngineError;

pub const MEDIA_TYPE: &str = "application/problem+json";

/// A detail may quote what the client sent, which can be megabytes.
const QUOTED_CHARS: usize = 300;

#[derive(Debug)]
pub enum Problem {
    Malformed(String),
    Unauthorized,
    NoSuchRoute,
    WrongMethod,
    SlowClient,
    /// The request as a whole is past a limit.
    TooLarge(Exceeded),
    UnsupportedMedia(&'static str),
    BadField {
        field: String,
        problem: String,
    },
    /// One field is past a limit.
    FieldTooLarge {
        field: String,
        exceeded: Exceeded,
    },
    Busy {
        limit: &'static str,
        retry_after_seconds: u64,
    },
    /// The cause is logged where it happens, and not sent.
    Internal,
    ShuttingDown,
}

#[derive(Clone, Copy, Debug)]
pub struct Exceeded {
    pub limit: &'static str,
    pub most: usize,
    pub unit: &'static str,
}

/// An error, as RFC 9457 lays it out.
#[derive(Serialize, utoipa::ToSchema)]
#[schema(as = Problem)]
pub struct ProblemBody {
    /// Always `about:blank`: the status says what kind of problem it is.
    #[serde(rename = "type")]
    kind: &'static str,
    title: &'static str,
    status: u16,
    detail: String,
    /// The field at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<String>,
    /// The limit that was reached, as `/info` names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<&'static str>,
}

/// Set on a refusal's response, so that it is counted and logged under the limit's name.
#[derive(Clone, Copy)]
pub struct LimitReached(pub &'static str);

impl Problem {
    pub fn bad_field(field: impl Into<String>, problem: impl ToString) -> Self {
        Self::BadField { field: field.into(), problem: problem.to_string() }
    }

    pub fn status(&self) -> StatusCode {
        match self {
            Self::Malformed(_) => StatusCode::BAD_REQUEST,
            Self::Unauthorized => StatusCode::UNAUTHORIZED,
            Self::NoSuchRoute => StatusCode::NOT_FOUND,
            Self::WrongMethod => StatusCode::METHOD_NOT_ALLOWED,
            Self::SlowClient => StatusCode::REQUEST_TIMEOUT,
            Self::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::UnsupportedMedia(_) => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Self::BadField { .. } | Self::FieldTooLarge { .. } => StatusCode::UNPROCESSABLE_ENTITY,
            Self::Busy { .. } => StatusCode::TOO_MANY_REQUESTS,
            Self::Internal => StatusCode::INTERNAL_SERVER_ERROR,
            Self::ShuttingDown => StatusCode::SERVICE_UNAVAILABLE,
        }
    }

    fn detail(&self) -> String {
        match self {
            Self::Malformed(cause) => shortened(cause),
            Self::Unauthorized => {
                "send the API key as `Authorization: Bearer KEY` or `X-API-Key: KEY`".into()
            }
            Self::NoSuchRoute => "there is no such route; /docs lists them".into(),
            Self::WrongMethod => "this route takes only the methods in the `Allow` header".into(),
            Self::SlowClient => "the body came too slowly (`max_idle_seconds`)".into(),
            Self::TooLarge(exceeded) => format!("the request has {exceeded}"),
            Self::UnsupportedMedia(wanted) => (*wanted).into(),
            Self::BadField { field, problem } => format!("`{}`: {}", shortened(field), shortened(problem)),
            Self::FieldTooLarge { field, exceeded } => format!("`{}` has {exceeded}", shortened(field)),
            Self::Busy { limit, retry_after_seconds } => {
                format!("the server is full (`{limit}`); try again in {retry_after_seconds} s")
            }
            Self::Internal => "the server failed on this input; its log says why".into(),
            Self::ShuttingDown => "the server is shutting down".into(),
        }
    }

    fn limit(&self) -> Option<&'static str> {
        match self {
            Self::TooLarge(exceeded) | Self::FieldTooLarge { exceeded, .. } => Some(exceeded.limit),
            Self::Busy { limit, .. } => Some(limit),
            Self::SlowClient => Some("max_idle_seconds"),
            _ => None,
        }
    }

    pub fn body(&self) -> ProblemBody {
        let field = match self {
            Self::BadField { field, .. } | Self::FieldTooLarge { field, .. } => Some(shortened(field)),
            _ => None,
        };
        ProblemBody {
            kind: "about:blank",
            title: self.status().canonical_reason().unwrap_or_default(),
            status: self.status().as_u16(),
            detail: self.detail(),
            field,
            limit: self.limit(),
        }
    }
}

impl std::fmt::Display for Exceeded {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "more than {} {} (`{}`)", self.most, self.unit, self.limit)
    }
}

impl From<EngineError> for Problem {
    fn from(error: EngineError) -> Self {
        match error {
            EngineError::BadOption { field, problem } => Self::bad_field(field, problem),
            EngineError::Model(_) => {
                tracing::error!(%error, "inference failed");
                Self::Internal
            }
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let body = axum::Json(self.body());
        let mut response = (self.status(), [(header::CONTENT_TYPE, MEDIA_TYPE)], body).into_response();
        if let Some(limit) = self.limit() {
            response.extensions_mut().insert(LimitReached(limit));
        }
        let headers = response.headers_mut();
        match self {
            Self::Busy { retry_after_seconds: wait, .. } => headers.insert(header::RETRY_AFTER, wait.into()),
            Self::Unauthorized => {
                headers.insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))
            }
            _ => None,
        };
        response
    }
}

fn shortened(text: &str) -> String {
    crate::text::excerpt(text, QUOTED_CHARS)
}
