//! Why the engine gave no answer.

#[derive(Debug, thiserror::Error)]
pub enum EngineError {
    /// The caller's fault. The message may repeat the option's value, so it is never logged.
    #[error("`{field}`: {problem}")]
    BadOption { field: &'static str, problem: String },
    /// Ours. The message never holds a user's text.
    #[error("the model failed: {0:#}")]
    Model(#[from] anyhow::Error),
}

impl EngineError {
    pub fn bad_option(field: &'static str, problem: impl Into<String>) -> Self {
        Self::BadOption { field, problem: problem.into() }
    }
}

pub(super) fn check_threshold(threshold: Option<f32>) -> Result<(), EngineError> {
    match threshold {
        Some(value) if !(0.0..=1.0).contains(&value) => {
            Err(EngineError::bad_option("threshold", format!("{value} is not between 0 and 1")))
        }
        _ => Ok(()),
    }
}
