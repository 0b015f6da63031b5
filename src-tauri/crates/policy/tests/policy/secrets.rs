use sayso_policy::secret::{Outline, Scrubber, is_secret_variable, redact_tokens, spellings};
use sayso_policy::{Settings, redact};

use crate::world::{bash, judge};

/// `X` stands for the secret.
const TYPED: &[&str] = &[
    "API_TOKEN=X make",
    "PGPASSWORD=X psql -U dev shop",
    "export STRIPE_KEY='X'; ./charge.sh",
    "export DB_PASSWORD=X && ./login.sh \"$DB_PASSWORD\"",
    "P=X; sshpass -p \"$P\" ssh web.test",
    "make && P=X; sshpass -p \"${P}\" ssh web.test",
    "env MYSQL_PWD=X mysql shop",
    "mysql -udev -pX shop",
    "mysqldump --password=X shop",
    "docker exec db mysql -udev -pX shop",
    "ssh web.test \"sudo mysql -pX -e 'select 1'\"",
    "bash -c 'sshpass -p X scp a web.test:'",
    "sshpass -pX true",
    "docker login -u dev -p X images.test",
    "helm registry login images.test -u dev -p X",
    "echo X | docker login -u dev --password-stdin",
    "printf '%s' X | gh auth login --with-token",
    "sudo -S true <<< X",
    "gh secret set DEPLOY --body X",
    "docker run -e POSTGRES_PASSWORD=X postgres",
    "docker build --build-arg=NPM_TOKEN=X .",
    "curl -su me:X https://api.test",
    "curl --user me:X https://api.test",
    "curl -H 'Authorization: Bearer X' https://api.test",
    "curl -H \"x-api-key: X\" https://api.test",
    "curl -d 'user=me&password=X&next=1' https://api.test",
    "curl 'https://api.test/?api_key=X&q=1'",
    "curl -d \"{\\\"password\\\":\\\"X\\\"}\" https://api.test",
    "curl -d '{\"body\": \"{\\\"clientSecret\\\": \\\"X\\\"}\"}' https://api.test",
    "http -a me:X api.test",
    "PASS=X; ./login.sh \"$PASS\"",
    "mysql -e \"SET PASSWORD FOR a = 'X'\"",
    "goose mysql 'root:X@tcp(db:3306)/shop' up",
    "curl 'https://api.test/?key=X'",
    "curl -H \"Authorization: Basic $(echo -n me:X | base64)\" https://api.test",
    "python3 -c \"u.set_password('X')\"",
    "lftp -u me,X files.test",
    "http -A bearer -a X api.test",
    "curl -u X: https://api.test",
    "curl -b session=X https://api.test",
    "curl -d a https://hooks.slack.com/services/T0/B0/X",
    "poetry config http-basic.shop me X",
    "pulumi config set --secret a X",
    "mysqladmin password X",
    "nmcli dev wifi connect home password X",
    "git clone https://me:X@code.test/shop.git",
    "psql postgres://dev:X@db.test/app",
    "psql 'host=db.test password=X'",
    "psql -c \"ALTER USER dev WITH PASSWORD 'X'\"",
    "mysql -e \"CREATE USER dev IDENTIFIED BY 'X'\"",
    "redis-cli -a X ping",
    "redis-cli AUTH X",
    "mongosh -u dev -p X",
    "sqlcmd -S db.test -U sa -P X",
    "openssl pkcs12 -export -passout X",
    "keytool -list -storepass X",
    "zip -P X a.zip README.md",
    "7z a -pX a.7z src",
    "htpasswd -b users dev X",
    "aws configure set aws_secret_access_key X",
    "npm config set //packages.test/:_authToken X",
    "kubectl create secret generic db --from-literal=a=X",
    "fly secrets set A=X",
    "influx -password X",
    "influx -username dev -password=X",
    "gem signin --key X",
    "vault login X",
    "cargo login X",
    "mvn deploy -Ddb.password=X",
    "./gradlew publish -PrepoPassword=X",
    "terraform apply -var db_password=X",
    "my-tool --api-key X --verbose",
    "python3 -c 'connect(user=\"dev\", password=\"X\")'",
    "python3 - <<'E'\ntoken = \"X\"\nE",
    "mysql -pX 'never closed",
    "make # PASSWORD=X",
    "curl -d '{\"password_confirmation\":\"X\"}' https://api.test",
    "DBPASS=X make",
    "printf 'DB_PASSWORD=%s\\n' X >> local.txt",
    "KEY=X; curl -H \"x-Key: $KEY\" https://api.test",
    "redis-cli -u redis://X@db.test ping",
    "mycli -u dev -p X shop",
    "mvn verify -Dsonar.login=X",
    "bundle config set --global gems.shop.test X",
    "bundle config gem.host.test X",
    "python3 -c \"User.objects.create_superuser('admin', 'a@shop.test', 'X')\"",
    "python3 -c \"requests.get(url, auth=('me', 'X'))\"",
    "php artisan tinker --execute=\"echo Hash::make('X');\"",
    "node -e \"bcrypt.hash('X', 10)\"",
];

#[test]
fn a_typed_secret_is_hidden_and_the_rest_of_the_line_is_not() {
    let mut wrong = Vec::new();
    for (form, secret) in
        TYPED.iter().flat_map(|form| ["plum-7c41-Tree", "hunt3r"].map(|secret| (form, secret)))
    {
        let request = bash(&form.replace('X', secret));
        let scrubber = Scrubber::for_request(&request, &[]);
        let decision = judge(&Settings::default(), &request);
        let shown = scrubber.command(request.command.as_ref().unwrap());
        let texts = decision.parts.iter().flat_map(|part| [&part.text, &part.summary, &part.reason]);
        let kept: Vec<_> = texts.map(|text| scrubber.sentence(text)).collect();
        if shown != form.replace('X', "[secret]")
            || format!("{kept:?} {:?}", decision.choices).contains(secret)
        {
            wrong.push(format!("{form}: {shown} {kept:?} {:?}", decision.choices));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_common_password_is_hidden_only_where_it_is_one() {
    for (line, shown) in [
        ("mysql -uroot -proot root", "mysql -uroot -p[secret] root"),
        ("PGPASSWORD=postgres psql -U postgres", "PGPASSWORD=[secret] psql -U postgres"),
        ("mysql -p'$ecretPass99' shop", "mysql -p'[secret]' shop"),
        ("mysql -udev -psecret shop", "mysql -udev -p[secret] shop"),
        ("DB_PASS=/xK9.mQ2vLp8 make", "DB_PASS=[secret] make"),
        ("sshpass -p dev ssh dev@web.test", "sshpass -p [secret] ssh dev@web.test"),
    ] {
        assert_eq!(redact(line), shown);
    }
}

#[test]
fn a_known_value_is_hidden_in_any_quoting() {
    let known = ["it's a $ecret\"1".to_owned()];
    for (line, shown) in [
        (r#"use 'it'\''s a $ecret"1' b"#, "use '[secret]' b"),
        (r#"use "it's a \$ecret\"1" b"#, "use \"[secret]\" b"),
        (r#"use it\'s\ a\ \$ecret\"1 b"#, "use [secret] b"),
        (r#"use $'it\x27s a \x24ecret\x221' b"#, "use $'[secret]' b"),
        ("use \"it's a \\$ec\\\nret\\\"1\" b", "use \"[secret]\" b"),
    ] {
        assert_eq!(Scrubber::for_request(&bash(line), &known).command(line), shown);
    }
    assert_eq!(Scrubber::for_request(&bash("use"), &known).text("use 'it'\\''s a $e…"), "use '[secret]…");
}

#[test]
fn ordinary_text_is_left_alone() {
    for text in [
        "git show 8c029afd834cc328647ace3b48773331453a3dca",
        "grep -rn TOKEN src",
        "php artisan auth:clear-resets",
        "docker build -t auth:v2 --secret id=npm,src=.npmrc .",
        "sed -i 's/password: string/password?: string/' a.ts",
        "curl --cookie cookies.txt https://api.test",
        "[ -n \"${API_KEY:-}\" ]",
        "curl -H \"Authorization: Bearer $TOKEN\" https://api.test:8443/",
        "go test -run TestSessionStateIsRestoredAfterRewind2",
        "docker run -u 1000:1000 -p 80:80 --env bypass=1 app",
        "cargo test auth::login",
        "pip install PyJWT==2.8.0 tiktoken==0.7.0rc1 google-auth==2.*",
        "conda install tiktoken=0.7.0 && composer require tymon/jwt-auth:^2.0",
        "npm pkg set dependencies.jsonwebtoken=^9.0.2",
        "grep -rn 'token==null' src",
        "bundle config set --local local.shop_admin ../shop_admin2",
        "GIT_ASKPASS=helper CACHE_BYPASS=layers git fetch",
        "curl -H 'Idempotency-Key: order-41' https://api.test",
        "mysql -u dev -p shop",
        "MAX_TOKENS=4096 TOKEN_FILE=token.txt AUTH=false SSH_KEY=~/.ssh/id make",
        "my-tool --password-file pw.txt --no-password shop",
        "git commit -m 'Fix auth: check the token: it may be old'",
        "python3 -c 'login(password=password, token=get_token())'",
        "npm install https://packages.test:8443/@shop/ui",
    ] {
        assert_eq!(redact(text), text);
    }
}

#[test]
fn nothing_hides_a_command_by_posing_as_a_secret() {
    for (line, seen) in [
        ("TOKEN=\"a$(rm -r src)\" make", "rm -r src"),
        ("env 'TOKEN=abc; rm -r src' true; TOKEN=abc; rm -r src", "; rm -r src"),
        ("TOKEN=ghp_a1B2a1B2a1B2a1B2a1B2; ghp_a1B2a1B2a1B2a1B2a1B2 x", "; ghp_"),
        ("python3 -c \"print('token='); os.remove('a'); print('')\"", "os.remove"),
    ] {
        assert!(Scrubber::for_request(&bash(line), &[]).command(line).contains(seen), "{line}");
    }
    let line = bash("PASSWORD='rm -r src'; eval \"$PASSWORD\"");
    assert_eq!(Scrubber::for_request(&line, &[]).text("rm -r src"), "rm -r src");
    assert!(Scrubber::for_request(&line, &[]).may_hide_code());
}

#[test]
fn code_loses_only_what_is_plainly_a_token() {
    let code = format!("password = \"abc123\"\nkey = 'ghp_{}'\n", "a1B2".repeat(9));
    assert_eq!(redact_tokens(&code), "password = \"abc123\"\nkey = '[secret]'\n");
    let key = "-----BEGIN RSA PRIVATE KEY-----\nMIIEabc1\nMIIEdef2\n-----END RSA PRIVATE KEY-----";
    assert_eq!(redact_tokens(key), key.replace("MIIEabc1", "[secret]").replace("MIIEdef2", "[secret]"));
}

#[test]
fn a_variable_is_judged_by_its_name_and_its_value() {
    let secrets = "DB_PASSWORD=secret APP_KEY=base64:c2hvcA== SECRET_KEY_BASE=abc123 JWT_SECRET=orchardplum \
        DATABASE_URL=postgres://dev:plum7c41@localhost/shop SENTRY_DSN=https://0a1b2c3d4e5f60718293a4b5@o1.errors.test/1 \
        SLACK_WEBHOOK_URL=https://hooks.test/T0/B0/a1B2c3D4e5F6g7H8i9J0k1L2 OPENAI=sk-a1B2c3D4e5F6g7H8 \
        MAPS=0a1b2c3d4e5f60718293a4b5 AWS_ACCESS_KEY_ID=AKIAA1B2C3D4E5F6G7H8 API_TOKEN_STAGING=plum7c41 \
        MYSQL_DSN=app:plum7c41@tcp(db:3306)/app ORACLE_CONN=scott/plum7c41@db DB_PASS_PROD=plum7c41 BASIC_AUTH_USERS=a:plum7c41 \
        SMTP_PASSWORD=$ecretPlum DB_PASS=/xK9.mQ2vLp8 KEY=plum7c41 ENCRYPTION_IV=a1b2c3d4e5f60718 \
        CARD_PIN=48291037 VITE_DB=postgres://dev:plum7c41@db.test/shop BASICAUTH=a:plum7c41 \
        DBPASS=orchardplum MYSQLPWD=orchardplum LDAP_BINDPW=orchardplum VAULT_SECRET_ID=0a1b2c3d-4e5f-6071-8293-a4b5c6d7e8f9 \
        DATA_ENCRYPTION=0a1b2c3d4e5f60718293a4b5c6d7e8f9 SMTP_PASS=Summer2024.key SMTP_PASS=summer.key API_KEY=orchardplum \
        STRIPE_KEY=qZxWvKpLmNbRtY KEYCLOAK_ADMIN_PASSWORD=keycloak41 DB_PASSWORD_PROD=orchard_plum \
        DB_PASSWORD_SHOP=orchard-plum API_TOKEN_BILLING=qZxWvKpLmNbRtY AUTH_BASIC=admin:4821 BUNDLE_GEMS__SHOP__TEST=a1b2c3:d4e5f6";
    let settings = "DEBUG=1 APP_ENV=test PORT=3000 APP_URL=http://localhost:8000 MAIL_PASSWORD=null REDIS_PASSWORD= \
        DATABASE_URL=sqlite:///db.sqlite3 REDIS_URL=redis://127.0.0.1:6379/0 TEST_DB=postgres://postgres:postgres@db/test \
        TOKEN_TTL=3600 AUTH_DRIVER=session CACHE_KEY=shop STRIPE_PUBLISHABLE_KEY=pk_test_a1B2c3D4e5F6g7H8i9J0k1L2 \
        NEXT_PUBLIC_MAP_KEY=0a1b2c3d4e5f60718293a4b5 DJANGO_SETTINGS_MODULE=config.settings.local BCRYPT_ROUNDS=12 \
        COOKIE_SAMESITE=strict PASSWORD_HASHER=argon2 LLM_MODEL=Big-Model-3.1-8B GOOGLE_APPLICATION_CREDENTIALS=key.json \
        GIT_SHA=4f2a9c1e8b7d6a5f4e3d2c1b0a9f8e7d6c5b4a39 IMAGE_TAG=sha-4f2a9c1e8b7d6a5f4e3d2c1b AUTHOR=team42dev \
        AUTH_REDIRECT=/oauth2/callback OAUTH_RETURN=http://shop.test/oauth2/done ACCESS_TOKEN_EXPIRE_MINUTES=10080 \
        REFRESH_TOKEN_EXPIRES_IN=30days TOKEN_SYMBOL=SHOPCOIN PASSWORD_RESET_SUBJECT=Forgotten DB_PASSWORD=${OTHER} \
        API_KEY=<your-key> TLS_PRIVATE_KEY=certs/site.key JWT_HEADER_KEY=Authorization AUTH_TOKEN_KEY=auth_token \
        CSRF_COOKIE=csrftoken REDIS_QUEUE_KEY=notifications KEYCLOAK_ADMIN_PASSWORD=keycloak MAIL_ENCRYPTION=starttls \
        SSH_ASKPASS=ksshaskpass DB_SECRET_ID=prod/database AUTH_FLOW=oauth2 TOKEN_STORAGE=localStorage \
        PASSWORD_RESET_ROUTE=/reset-password TOKEN_TABLE=personal_access_tokens AUTH_SERVICE=auth-service:8080 \
        PASSWORD_HASHERS=django.contrib.auth.hashers.ScryptPasswordHasher \
        DATABASE_URL=postgres://bookstore:bookstore@localhost:5432/books DATABASE_URL=postgres://app:my_project@db/my_project_dev";
    for (rows, expected) in [(secrets, true), (settings, false)] {
        for (name, value) in rows.split_whitespace().map(|row| row.split_once('=').unwrap()) {
            assert_eq!(is_secret_variable(name, value), expected, "{name}");
        }
    }
}

#[test]
fn what_ordinary_text_holds_by_chance_is_never_masked() {
    for value in [
        "1",
        "test",
        "3000",
        "production",
        "strict",
        "Password",
        "127.0.0.1",
        "localhost:5432",
        "http://localhost:3000",
        "86400000",
        "your-secret-here",
        "YOUR_OPENAI_API_KEY",
        "test-key",
        "dev_secret_key",
        "minioadmin",
    ] {
        assert_eq!(spellings(value), [""; 0], "{value}");
    }
    let of_url = spellings("postgres://dev:pl%40m7c41@db.test/shop");
    assert!(
        ["pl%40m7c41", "pl@m7c41"].iter().all(|password| of_url.iter().any(|spelling| spelling == password))
    );
}

#[test]
fn with_only_outlines_each_word_that_could_be_a_secret_is_hidden() {
    let request = bash("git commit --message=finished -m 'plum-'7c41-Tree");
    let scrubber = Scrubber::unsure(&request, Outline::of_all(["plum-7c41-Tree"].into_iter()));
    assert_eq!(
        scrubber.command(request.command.as_ref().unwrap()),
        "git commit --message=finished -m [hidden]"
    );
}

#[test]
fn a_sentence_hides_the_words_that_its_command_hides() {
    let unsure = |line| Scrubber::unsure(&bash(line), Outline::of_all(["ab-cd-ef-gh-ij"].into_iter()));
    let scrubber = unsure("./deploy.sh ab-cd-ef-gh-ij");
    assert_eq!(scrubber.sentence("Runs `./deploy.sh`"), "Runs `./deploy.sh`");
    assert_eq!(scrubber.sentence("Runs `./deploy.sh ab-cd-ef-gh-ij`."), "Runs `./deploy.sh [hidden]`.");
    assert_eq!(unsure("use 'ab-cd-e`f-gh-ij'").sentence("Runs `use ab-cd-e`f-gh-ij`"), "Runs `use [hidden]");
}

#[test]
fn a_secret_of_several_words_hides_only_what_is_in_quotes() {
    let request = bash("git push --force origin release && login 'abcd efgh ijkl mnop'");
    let scrubber = Scrubber::unsure(&request, Outline::of_all(["abcd efgh ijkl mnop"].into_iter()));
    assert_eq!(
        scrubber.command(request.command.as_ref().unwrap()),
        "git push --force origin release && login [hidden]"
    );
}

#[test]
fn a_secret_of_several_words_is_hidden_whatever_other_secrets_there_are() {
    let request = bash("login 'abcd efgh ijkl mnop'");
    let outlines = Outline::of_all(["abcd efgh ijkl mnop", "my-shop-pass"].into_iter());
    assert_eq!(
        Scrubber::unsure(&request, outlines).command(request.command.as_ref().unwrap()),
        "login [hidden]"
    );
}

#[test]
fn a_secret_is_known_as_programs_print_it() {
    let account = r#"{"private_key": "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0B\n-----END PRIVATE KEY-----\n"}"#;
    for (secret, printed) in [
        (account, "MIIEvQIBADANBgkqhkiG9w0B"),
        ("0f1e2d3c4b5a69788796a5b4c3d2e1f0", "0f1e2d3c4b5a"),
        ("k1Aa9Zz8Yy7Xx6Ww5Vv4Uu==,k2Bb1Cc2Dd3Ee4Ff5Gg6Hh==", "k2Bb1Cc2Dd3Ee4Ff5Gg6Hh=="),
        ("plum$7c&41", r"plum\$7c&41"),
        ("plum$7c&41", r"plum\$7c\&41"),
        ("plum$7c&41", "plum$7c&amp;41"),
    ] {
        assert!(spellings(secret).iter().any(|spelling| spelling == printed), "{printed}");
    }
}

#[test]
fn a_rule_loses_its_secrets_and_keeps_its_wildcards() {
    let known = ["it's plum7c41".to_owned()];
    for (pattern, shown) in [
        ("mysql -udev -pplum7c41 shop", "mysql -udev -p[secret] shop"),
        (r"./login.sh it\'s\ plum7c41", "./login.sh [secret]"),
        ("mysql -uroot -proot *", "mysql -uroot -proot *"),
        ("GITHUB_TOKEN=ghp_a1B2* gh *", "GITHUB_TOKEN=ghp_a1B2* gh *"),
    ] {
        let rule = crate::world::rule(&format!("allow command {pattern}"));
        assert_eq!(Scrubber::for_rule(&rule, &known).rule(&rule).pattern, shown);
    }
}

#[test]
fn an_env_files_password_is_not_masked_where_it_is_also_a_name() {
    let file = "DB_NAME=webshop_dev\nDB_PASSWORD=webshop_dev\nSESSION_KEY=webshop_session\nSMTP_PASSWORD=orchard_plum\n";
    let mut found = sayso_policy::secret::secrets_in(file);
    found.dedup();
    assert_eq!(found, ["orchard_plum"]);
}

#[test]
fn a_urls_password_is_not_masked_where_it_is_also_its_user_or_database() {
    let content = "POSTGRES_PASSWORD=bookstore\nDATABASE_URL=postgres://bookstore:bookstore@db.shop.test/books\n\
        CACHE_URL=redis://bookstore:orchardplum@db.shop.test/0\n";
    assert_eq!(sayso_policy::secret::secrets_in(content), ["orchardplum"]);
}

#[test]
fn a_stock_password_is_not_masked_in_other_text() {
    let stock = "password123 secret123 admin123 test1234 abc123 Password123! testpass123 secretkey 1234567890 \
        change-me-in-production YourStrong@Passw0rd root1234";
    let real = "password7c41 Summer123 admin2931 orchard123 48291037 db.example.test";
    for (values, expected) in [(stock, false), (real, true)] {
        values
            .split_whitespace()
            .for_each(|value| assert_eq!(sayso_policy::secret::is_maskable(value), expected, "{value}"));
    }
}
