//! Arranges lexemes into a tree, following tree-sitter-bash's parse of their outline.
//!
//! Only a closed list of node kinds is followed, and each must sit on the kind of lexeme that it
//! stands for. A lexeme that is left over makes the list a syntax error, and is still reported.

use std::cell::RefCell;
use std::rc::Rc;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::lexeme::{Kind, Lexeme, Prefix};
use super::tree::{Arm, Chain, End, Form, Function, List, Pipeline, Runs, Statement};
use crate::Span;

/// Gives the list, and whether it was well formed.
pub fn arrange(mut lexemes: Vec<Lexeme>, span: Span) -> (List, bool) {
    if let [Lexeme { kind: Kind::Command(_), prefix, .. }] = lexemes.as_slice()
        && !prefix.present
        && let Some(Lexeme { kind: Kind::Command(statement), .. }) = lexemes.pop()
    {
        return (statement.alone(), true);
    }
    let mut text = String::new();
    let mut outline = Outline { lexemes: Vec::with_capacity(lexemes.len()), well_formed: true };
    for lexeme in lexemes {
        let offset = text.len();
        text.push_str(spelling(&lexeme.kind));
        text.push(' ');
        outline.lexemes.push((offset, Some(lexeme)));
    }
    let mut list = match parse(&text) {
        Some(tree) => outline.sections(tree.root_node()).into_iter().flatten().collect(),
        None => List::new(),
    };
    let left_over: Vec<Lexeme> = outline.lexemes.into_iter().filter_map(|(_, lexeme)| lexeme).collect();
    if !left_over.is_empty() {
        outline.well_formed = false;
        list.extend(
            Statement::new(span, Form::Loose(left_over.into_iter().filter_map(loose).collect())).alone(),
        );
    }
    (list, outline.well_formed)
}

fn spelling(kind: &Kind) -> &'static str {
    match kind {
        Kind::Command(_) => "c",
        Kind::Function(_) => "function f ( )",
        Kind::For(_) => "for x ;",
        Kind::Case(_) => "case x in",
        Kind::Patterns(_) => "'p' )",
        Kind::End(_) => ";",
        // The grammar has no `;&` on the last arm.
        Kind::Mark(";&") => ";;",
        Kind::Close(text, _) | Kind::Mark(text) => text,
    }
}

fn parse(outline: &str) -> Option<Tree> {
    thread_local! {
        static PARSER: RefCell<Option<Parser>> = RefCell::new({
            let mut parser = Parser::new();
            parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok().map(|()| parser)
        });
    }
    // tree-sitter reports after every hundred steps, and a sound outline takes a few for each byte.
    let mut reports_left = 10 + outline.len() / 4;
    let mut gives_up = |state: &ParseState| {
        reports_left = reports_left.saturating_sub(1);
        state.has_error() || reports_left == 0
    };
    PARSER.with_borrow_mut(|parser| {
        let parser = parser.as_mut()?;
        parser.reset();
        let options = ParseOptions::new().progress_callback(&mut gives_up);
        let mut text = |offset: usize, _| outline.as_bytes().get(offset..).unwrap_or_default();
        parser.parse_with_options(&mut text, None, Some(options)).filter(|tree| !tree.root_node().has_error())
    })
}

/// What a lexeme outside any sound structure may still run.
fn loose(lexeme: Lexeme) -> Option<Statement> {
    let Lexeme { span, kind, .. } = lexeme;
    Some(match kind {
        Kind::Command(statement) => statement,
        Kind::For(header) => Statement::new(span, Form::For(header, List::new())),
        Kind::Case(subject) => Statement::new(span, Form::Case(subject, Vec::new())),
        Kind::Patterns(patterns) => {
            let arm = Arm { patterns, body: List::new(), falls_through: false };
            Statement::new(span, Form::Case(Default::default(), vec![arm]))
        }
        Kind::Close(_, redirections) => Statement { span, form: Form::Group(List::new()), redirections },
        Kind::Function(_) | Kind::End(_) | Kind::Mark(_) => return None,
    })
}

struct Outline {
    /// Each with its offset in the outline's text, until a node takes it.
    lexemes: Vec<(usize, Option<Lexeme>)>,
    well_formed: bool,
}

impl Outline {
    fn slot(&mut self, node: Node) -> Option<&mut Option<Lexeme>> {
        let index = self.lexemes.binary_search_by_key(&node.start_byte(), |(offset, _)| *offset).ok()?;
        self.lexemes.get_mut(index).map(|(_, slot)| slot)
    }

    fn take(&mut self, node: Node, fits: impl Fn(&Kind) -> bool) -> Option<Lexeme> {
        self.slot(node)?.take_if(|lexeme| fits(&lexeme.kind))
    }

    /// The lists under a node, cut at `then`, `elif`, `else` and `do`.
    fn sections(&mut self, node: Node) -> Vec<List> {
        let mut sections = Vec::new();
        let mut list = List::new();
        let mut joint = Some(Runs::Always);
        let mut ahead = vec![node];
        while let Some(next) = ahead.pop() {
            let kind = next.kind();
            if next == node
                || matches!(kind, "list" | "pipeline" | "elif_clause" | "else_clause" | "do_group")
            {
                let first = ahead.len();
                ahead.extend(next.children(&mut next.walk()));
                ahead.get_mut(first..).unwrap_or_default().reverse();
            } else if next.is_named() {
                self.append(&mut list, joint, next);
                joint = Some(Runs::Always);
            } else if matches!(kind, ";" | "|" | "&&" | "||" | "then" | "elif" | "else" | "do")
                && let Some(lexeme) = self.take(next, |lexeme| spelling(lexeme) == kind)
            {
                self.well_formed &= !lexeme.prefix.present;
                match (lexeme.kind, list.last_mut()) {
                    (Kind::End(end), Some(chain)) => chain.end = end,
                    (Kind::Mark("|"), _) => joint = None,
                    (Kind::Mark("&&"), _) => joint = Some(Runs::OnSuccess),
                    (Kind::Mark("||"), _) => joint = Some(Runs::OnFailure),
                    _ => sections.push(std::mem::take(&mut list)),
                }
            }
        }
        sections.push(list);
        sections
    }

    /// Adds a statement: as the next stage of the last pipeline when there is no `joint`.
    fn append(&mut self, list: &mut List, joint: Option<Runs>, node: Node) {
        let Some((statement, Prefix { negated, timed, .. })) = self.statement(node) else { return };
        match (joint, list.last_mut()) {
            (None, Some(Chain { pipelines, .. })) => {
                if let Some(pipeline) = pipelines.last_mut() {
                    pipeline.stages.push(statement);
                }
            }
            (Some(runs @ (Runs::OnSuccess | Runs::OnFailure)), Some(chain)) => {
                chain.pipelines.push(Pipeline { runs, negated, timed, stages: vec![statement] });
            }
            _ => {
                let pipeline = Pipeline { runs: Runs::Always, negated, timed, stages: vec![statement] };
                list.push(Chain { pipelines: vec![pipeline], end: End::Semicolon });
            }
        }
    }

    /// The statement at a node, and what stands before it.
    fn statement(&mut self, node: Node) -> Option<(Statement, Prefix)> {
        let Lexeme { span, kind, mut prefix } = self.take(node, |kind| {
            matches!(
                (node.kind(), kind),
                ("command", Kind::Command(_))
                    | ("function_definition", Kind::Function(_))
                    | ("for_statement", Kind::For(_))
                    | ("case_statement", Kind::Case(_))
                    | ("if_statement", Kind::Mark("if"))
                    | ("while_statement", Kind::Mark("while" | "until"))
                    | ("compound_statement", Kind::Mark("{"))
                    | ("subshell", Kind::Mark("("))
            )
        })?;
        let mut statement = match kind {
            Kind::Command(statement) => statement,
            Kind::Function(name) => {
                let (body, _) = self.statement(node.child_by_field_name("body")?)?;
                let span = span.start..body.span.end;
                Statement::new(span, Form::Function(Rc::new(Function { name, body })))
            }
            opener => self.compound(node, opener, span),
        };
        if let Some(name) = prefix.coprocess.take() {
            statement = Statement::new(statement.span.clone(), Form::Coprocess(name, Box::new(statement)));
        }
        Some((statement, prefix))
    }

    fn compound(&mut self, node: Node, opener: Kind, span: Span) -> Statement {
        let form = match opener {
            Kind::Case(subject) => Form::Case(subject, self.arms(node)),
            opener => {
                let mut sections = self.sections(node);
                let header = usize::from(matches!(opener, Kind::For(_)));
                self.well_formed &= sections.iter().skip(header).all(|list| !list.is_empty());
                let mut last = || sections.pop().unwrap_or_default();
                match opener {
                    Kind::For(header) => Form::For(header, last()),
                    Kind::Mark("{") => Form::Group(last()),
                    Kind::Mark("(") => Form::Subshell(last()),
                    Kind::Mark(keyword @ ("while" | "until")) => {
                        let body = last();
                        Form::While { until: keyword == "until", condition: last(), body }
                    }
                    _ => Form::If(sections),
                }
            }
        };
        let mut statement = Statement::new(span, form);
        let last_leaf = node.descendant_for_byte_range(node.end_byte() - 1, node.end_byte());
        let closer = last_leaf.and_then(|leaf| self.take(leaf, |kind| matches!(kind, Kind::Close(..))));
        match closer {
            Some(Lexeme { span, kind: Kind::Close(_, redirections), prefix }) => {
                self.well_formed &= !prefix.present;
                statement.span.end = span.end;
                statement.redirections = redirections;
            }
            _ => self.well_formed = false,
        }
        statement
    }

    fn arms(&mut self, node: Node) -> Vec<Arm> {
        let mut arms = Vec::new();
        for item in node.named_children(&mut node.walk()).filter(|child| child.kind() == "case_item") {
            if let Some(Lexeme { kind: Kind::Patterns(patterns), .. }) =
                self.take(item, |kind| matches!(kind, Kind::Patterns(_)))
            {
                let body = self.sections(item).into_iter().flatten().collect();
                let last_leaf = item.descendant_for_byte_range(item.end_byte() - 1, item.end_byte());
                let end = last_leaf
                    .and_then(|leaf| self.take(leaf, |kind| matches!(kind, Kind::Mark(";;" | ";&"))));
                let falls_through = matches!(end, Some(Lexeme { kind: Kind::Mark(";&"), .. }));
                arms.push(Arm { patterns, body, falls_through });
            }
        }
        arms
    }
}
