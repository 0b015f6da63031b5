#![cfg(test)]

mod connect;
mod doctor;
mod ending;
mod home;
mod import;
mod own_rules;
mod recorded;
mod second_events;
mod tools;
