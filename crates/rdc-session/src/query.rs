//! What a query is, and how one is found by its name.

use std::fmt::Display;

use serde::{Deserializer, Serialize, Serializer, de::DeserializeOwned};

use crate::{Error, ReadsBuffers, Result, Session, queries};

/// A question about the open capture. Bulk data should be a `ByteBuf`, which a format can carry in one piece.
pub trait Query: Serialize + DeserializeOwned + 'static {
    /// `subject.question`. Clients send it, so it never changes.
    const NAME: &str;

    type Answer: Serialize + DeserializeOwned + 'static;

    fn answer(self, session: &Session) -> Result<Self::Answer>;
}

/// A query that often needs no state. The page answers those cases before it has fetched the code for the others.
pub trait Early: Query {
    /// `None` if the answer needs state. Otherwise it equals [`Query::answer`]'s.
    fn answer_early(self, session: &Session) -> Option<Self::Answer>;
}

/// Any query or, with the `schema` feature, one that has a JSON Schema for itself and for its answer.
#[cfg(feature = "schema")]
pub trait Described: Query<Answer: schemars::JsonSchema> + schemars::JsonSchema {}

#[cfg(feature = "schema")]
impl<Q: Query<Answer: schemars::JsonSchema> + schemars::JsonSchema> Described for Q {}

#[cfg(not(feature = "schema"))]
pub use self::Query as Described;

/// A visitor of query types. [`queries::register`] shows it each one.
pub trait Registry {
    fn add<Q: Described>(&mut self);

    /// Shows a query ahead of its [`add`](Self::add), for a registry that wants the early answers.
    fn add_early<Q: Early>(&mut self) {}

    /// Shows a query in place of its [`add`](Self::add), for a registry that can fetch replay's bytes.
    fn add_reading<Q: ReadsBuffers + Described>(&mut self) {
        self.add::<Q>();
    }
}

impl Session {
    /// Reads the query called `name` from `input`, and writes its answer to `output`.
    pub fn ask_by_name<'de, D: Deserializer<'de>, S: Serializer>(
        &self,
        name: &str,
        input: D,
        output: S,
    ) -> Result<S::Ok> {
        let mut request = Request { session: self, name, input: Some(input), output: Some(output), outcome: None };
        queries::register(&mut request);
        request.outcome.unwrap_or_else(|| Err(Error::UnknownQuery(name.into())))
    }
}

/// The registry that answers when it is shown the query with its name.
struct Request<'a, D, S: Serializer> {
    session: &'a Session,
    name: &'a str,
    input: Option<D>,
    output: Option<S>,
    outcome: Option<Result<S::Ok>>,
}

impl<'de, D: Deserializer<'de>, S: Serializer> Registry for Request<'_, D, S> {
    fn add<Q: Query>(&mut self) {
        if self.name == Q::NAME
            && let Some(input) = self.input.take()
            && let Some(output) = self.output.take()
        {
            self.outcome = Some(answer::<Q, D, S>(self.session, input, output));
        }
    }
}

fn answer<'de, Q: Query, D: Deserializer<'de>, S: Serializer>(session: &Session, input: D, output: S) -> Result<S::Ok> {
    let query = Q::deserialize(input).map_err(encoding_error::<Q>)?;
    let answer = session.ask(query)?;
    answer.serialize(output).map_err(encoding_error::<Q>)
}

fn encoding_error<Q: Query>(cause: impl Display) -> Error {
    Error::Encoding { query: Q::NAME, cause: cause.to_string() }
}
