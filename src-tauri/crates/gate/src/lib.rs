//! Answers requests, and holds those that wait for a person.
