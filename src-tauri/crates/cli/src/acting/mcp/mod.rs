//! `sayso mcp`. Only this file knows the protocol, and nothing else may write to standard output.

mod command;
mod output;
mod skill;
mod tools;

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use sayso_policy::Request;
use tokio::io::AsyncWriteExt;
use tokio::sync::watch;
use tools::{Session, ToolCall};

use super::caller::Caller;
use crate::CommandResult;

pub const EXAMPLES: &str = r#"Example, in an MCP client's configuration:
  { "mcpServers": { "sayso": { "command": "sayso", "args": ["mcp"] } } }

The project is the one that the server is started in."#;

/// Often enough for a client that restarts its timeout on progress.
const PROGRESS_EVERY: Duration = Duration::from_secs(1);
const INSTRUCTIONS: &str = "The person's rules decide each call, and some calls wait for their approval. \
    When a call is refused, do not retry or rephrase it: try another way.";

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    caller: Caller,
}

struct Server {
    session: Arc<Session>,
    /// Closed when the client has gone.
    client: watch::Receiver<()>,
}

pub fn run(args: Args) -> CommandResult {
    let (paths, context) = args.caller.context()?;
    let context = Request { project: Some(context.cwd.clone()), ..context };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        // rmcp lets calls run on after its input has ended, and one of them may be waiting on a person.
        let (present, client) = watch::channel(());
        let (input, mut feed) = tokio::io::duplex(64 << 10);
        tokio::spawn(async move {
            let _ = tokio::io::copy(&mut tokio::io::stdin(), &mut feed).await;
            let _ = feed.shutdown().await;
            tokio::time::sleep(PROGRESS_EVERY).await;
            drop(present);
        });
        let server = Server { session: Arc::new(Session::new(paths, context)), client };
        server.serve((input, tokio::io::stdout())).await?.waiting().await?;
        Ok(ExitCode::SUCCESS)
    });
    runtime.shutdown_background();
    outcome
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("sayso", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = serde_json::from_str(include_str!("tools.json"));
        tools
            .map(ListToolsResult::with_all_items)
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let agent = context.client_info().map(|client| client.title.unwrap_or(client.name));
        let call = ToolCall::new(Arc::clone(&self.session), agent);
        let mut client = self.client.clone();
        // Dropping the call withdraws its request and kills its command.
        let reply = tokio::select! {
            reply = call.make(&request.name, request.arguments.unwrap_or_default()) => reply,
            () = context.ct.cancelled() => Some(Err("The call was cancelled.".to_owned())),
            _ = client.changed() => Some(Err("The client has gone.".to_owned())),
            reply = report_progress(&call, &context) => reply,
        };
        let result = match reply
            .ok_or_else(|| ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None))?
        {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(text) => CallToolResult::error(vec![ContentBlock::text(text)]),
        };
        Ok(result.into())
    }
}

/// Never ends.
async fn report_progress<T>(call: &ToolCall, context: &RequestContext<RoleServer>) -> T {
    if let Some(token) = context.meta.get_progress_token() {
        for beat in 1..u32::MAX {
            tokio::time::sleep(PROGRESS_EVERY).await;
            let progress =
                ProgressNotificationParam::new(token.clone(), beat.into()).with_message(call.doing());
            let _ = context.peer.notify_progress(progress).await;
        }
    }
    std::future::pending().await
}
