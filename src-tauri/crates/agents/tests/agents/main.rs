#![cfg(test)]

mod connect;
mod doctor;
mod ending;
mod guests;
mod home;
mod import;
mod own_rules;
mod pi_qwen_kilo_droid;
mod places;
mod recorded;
mod second_events;
mod tools;
