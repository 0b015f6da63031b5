//! Keeps the settings, the secrets and the activity.
