use sayso_policy::redact;

#[test]
fn secrets_are_taken_out() {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    for (text, clean) in [
        ("API_TOKEN=hunter2 make", "API_TOKEN=[secret] make"),
        ("export STRIPE_KEY='a b'; x", "export STRIPE_KEY='[secret]'; x"),
        ("login --password hunter2 --user dev", "login --password [secret] --user dev"),
        (
            "curl -H \"Authorization: Bearer abc\" -u dev:pw x",
            "curl -H \"Authorization: Bearer [secret]\" -u dev:[secret] x",
        ),
        ("psql postgres://dev:p%40w@db.test/app", "psql postgres://dev:[secret]@db.test/app"),
        ("https://api.test/?api_key=abc&q=1", "https://api.test/?api_key=[secret]&q=1"),
        (r#"{"password": "a b", "n": 1}"#, r#"{"password": "[secret]", "n": 1}"#),
        (&format!("echo {token} | gh auth login"), "echo [secret] | gh auth login"),
        (
            "-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----",
            "[secret]-----END RSA PRIVATE KEY-----",
        ),
    ] {
        assert_eq!(redact(text), clean);
        assert_eq!(redact(clean), clean);
    }
}

#[test]
fn ordinary_text_is_left_alone() {
    for text in [
        "git show 8c029afd834cc328647ace3b48773331453a3dca",
        "grep -rn TOKEN src",
        "curl -H \"Authorization: Bearer $TOKEN\" https://api.test:8443/",
        "go test -run TestSessionStateIsRestoredAfterRewind2",
        "docker run -u 1000:1000 --env bypass=1 app",
        "cargo test auth::login",
    ] {
        assert_eq!(redact(text), text);
    }
}
