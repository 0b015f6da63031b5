//! The classifier's key, which goes into the keyring and never comes back to the page.

use sayso_gate::Classification;
use sayso_store::{ClassifierKey, Secret};
use tauri::AppHandle;

use super::work;
use crate::error::Result;

#[tauri::command]
pub async fn has_classifier_key(app: AppHandle) -> Result<bool> {
    work(app, |host| Ok(ClassifierKey::new(&host.paths).is_set())).await
}

#[tauri::command]
pub async fn set_classifier_key(app: AppHandle, key: Secret) -> Result<()> {
    work(app, move |host| Ok(ClassifierKey::new(&host.paths).set(&key)?)).await
}

#[tauri::command]
pub async fn delete_classifier_key(app: AppHandle) -> Result<()> {
    work(app, |host| Ok(ClassifierKey::new(&host.paths).delete()?)).await
}

#[tauri::command]
pub async fn test_classifier(app: AppHandle) -> Result<Classification> {
    work(app, |host| {
        let policy = host.gate.settings().load().policy;
        Ok(sayso_gate::test_classifier(&host.paths, &policy.settings().classifier)?)
    })
    .await
}
