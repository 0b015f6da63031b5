// What a .env of each framework usually holds. Every secret in here is made up.

const KEY = "k3Jx9vQ2mN8pL5wR7tY1zB4cD6fH0sAe";

/** `secrets` are the values to be masked, and `ordinary` is what a source file or a test run of such a project prints. */
export const FRAMEWORKS = {
  Laravel: {
    env: `APP_NAME=Laravel\nAPP_ENV=local\nAPP_KEY=base64:${KEY}Uo9Wq3Er5Ty=\nAPP_DEBUG=true\nAPP_URL=http://localhost
APP_LOCALE=en\nAPP_FAKER_LOCALE=en_US\nBCRYPT_ROUNDS=12\nLOG_CHANNEL=stack\nLOG_LEVEL=debug\nDB_CONNECTION=mysql
DB_HOST=127.0.0.1\nDB_PORT=3306\nDB_DATABASE=webshop\nDB_USERNAME=root\nDB_PASSWORD=Plum#7c41tree\nSESSION_DRIVER=database
SESSION_LIFETIME=120\nSESSION_DOMAIN=null\nREDIS_CLIENT=phpredis\nREDIS_PASSWORD=null\nMAIL_MAILER=smtp\nMAIL_PASSWORD=secret
MAIL_FROM_ADDRESS="hello@example.com"\nMAIL_FROM_NAME="\${APP_NAME}"\nAWS_SECRET_ACCESS_KEY=wJalr/${KEY}+x
AWS_DEFAULT_REGION=us-east-1\nVITE_APP_NAME="\${APP_NAME}"\n`,
    secrets: [`${KEY}Uo9Wq3Er5Ty=`, "Plum#7c41tree", `wJalr/${KEY}+x`],
    ordinary: `'name' => env('APP_NAME', 'Laravel'), 'url' => env('APP_URL', 'http://localhost'), 'driver' => 'database',
'host' => '127.0.0.1', 'client' => 'phpredis', 'secret' => null, 'from' => 'hello@example.com', 'region' => 'us-east-1'
PASS Tests\\Feature\\WebshopTest webshop en_US  Tests: 12 passed (120 assertions) debug stack mysql root true`,
  },
  Django: {
    env: `DEBUG=1\nSECRET_KEY='django-insecure-a$b7!x(9k#2m@q)w4e^r6t&y8u*i0o'\nDJANGO_SETTINGS_MODULE=config.settings.local
ALLOWED_HOSTS=localhost,127.0.0.1\nPOSTGRES_USER=webshop\nPOSTGRES_PASSWORD=pear9d52vine
DATABASE_URL=postgres://\${POSTGRES_USER}:\${POSTGRES_PASSWORD}@localhost:5432/webshop\nCELERY_BROKER_URL=amqp://shop:fig%404e18leaf@mq.test/
EMAIL_BACKEND=django.core.mail.backends.console.EmailBackend\nTIME_ZONE=Europe/London\nSENTRY_DSN=https://0a1b2c3d4e5f60718293a4b5@o1.errors.test/1\n`,
    secrets: ["django-insecure-a$b7!x(9k#2m@q)w4e^r6t&y8u*i0o", "pear9d52vine", "fig@4e18leaf", "https://0a1b2c3d4e5f60718293a4b5@o1.errors.test/1"],
    ordinary: `os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings.local") Europe/London webshop
django.core.mail.backends.console.EmailBackend localhost,127.0.0.1 test_db.py .F 12 passed, 1 failed in 1.01s`,
  },
  "Next.js": {
    env: `NODE_ENV=development\nPORT=3000\nNEXT_PUBLIC_APP_URL=http://localhost:3000\nNEXT_PUBLIC_SITE_NAME=Webshop
NEXTAUTH_URL=$NEXT_PUBLIC_APP_URL/api/auth\nNEXTAUTH_SECRET=${KEY}\nGITHUB_ID=Iv1.webshop\nSTRIPE_SECRET_KEY=sk_test_${KEY.toLowerCase()}
DATABASE_URL="postgresql://postgres:postgres@localhost:5432/webshop"\nNEXT_TELEMETRY_DISABLED=1\n`,
    secrets: [KEY, `sk_test_${KEY.toLowerCase()}`],
    ordinary: `Local: http://localhost:3000/api/auth <title>Webshop</title> NODE_ENV === "development" Ready in 1300ms
DATABASE_URL="postgresql://postgres:postgres@localhost:5432/webshop"`,
  },
  Rails: {
    env: `RAILS_ENV=test\nRAILS_MAX_THREADS=5\nWEB_CONCURRENCY=2\nRAILS_LOG_TO_STDOUT=enabled\nRAILS_MASTER_KEY=0123456789abcdef0123456789abcdef
SECRET_KEY_BASE=${"9f8e7d6c5b4a".repeat(10)}\nREDIS_URL=redis://localhost:6379/0\nDATABASE_NAME=webshop_development
SMTP_ADDRESS=smtp.example.com\nSMTP_PASSWORD=lime3b77root\n`,
    secrets: ["0123456789abcdef0123456789abcdef", "9f8e7d6c5b4a".repeat(10), "lime3b77root"],
    ordinary: `test/models/user_test.rb:52 25 runs, 2 failures url: redis://localhost:6379/0 database: webshop_development
address: "smtp.example.com" caching enabled`,
  },
};
