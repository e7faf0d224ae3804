//! Processors that run as one function of a message.

use super::Node;
use crate::bloblang::ast::Mapping;
use crate::source::Span;
use crate::types::Type;

#[derive(Clone, Debug)]
pub struct Chain {
    pub span: Span,
    pub steps: Vec<Step>,
    /// Whether anything later may read a result as a document, rather than as bytes.
    pub keeps_structure: bool,
    /// Whether anything later may read metadata.
    pub keeps_metadata: bool,
}

#[derive(Clone, Debug)]
pub enum Step {
    Mapping(Site, Mapping),
    Mutation(Site, Mapping),
    Switch(Site, Vec<Case>),
    /// Steps of which each skips a flagged message. It has a site if the config has a `try` here.
    Try(Option<Site>, Vec<Step>),
    /// Steps that only a flagged message takes, after which it is flagged no longer.
    Catch(Site, Vec<Step>),
    /// Flags a message that is not of a declared type.
    Check(Site, Type),
}

#[derive(Clone, Debug)]
pub struct Case {
    /// Absent for a case that takes every message.
    pub check: Option<Mapping>,
    pub steps: Vec<Step>,
    pub fallthrough: bool,
}

/// The processor that a step came from, which its errors name.
#[derive(Clone, Debug)]
pub struct Site {
    pub name: &'static str,
    pub label: String,
    pub path: String,
}

impl Site {
    pub fn of(node: &Node) -> Self {
        Self {
            name: node.component.name,
            label: node.label.clone().unwrap_or_default(),
            path: node.path.clone(),
        }
    }
}

impl Chain {
    pub fn new(span: Span, steps: Vec<Step>) -> Self {
        Self { span, steps, keeps_structure: true, keeps_metadata: true }
    }

    /// Every mapping in the chain, checks included, in the order that they are written.
    pub fn mappings(&self) -> Vec<&Mapping> {
        self.steps.iter().flat_map(Step::mappings).collect()
    }
}

impl Step {
    /// That of the config's processor that it is, if it is one.
    pub fn processor(&self) -> Option<&Site> {
        match self {
            Self::Mapping(site, _)
            | Self::Mutation(site, _)
            | Self::Switch(site, _)
            | Self::Catch(site, _) => Some(site),
            Self::Try(site, _) => site.as_ref(),
            Self::Check(..) => None,
        }
    }

    pub fn mappings(&self) -> Vec<&Mapping> {
        match self {
            Self::Mapping(_, mapping) | Self::Mutation(_, mapping) => vec![mapping],
            Self::Switch(_, cases) => cases
                .iter()
                .flat_map(|case| case.check.iter().chain(case.steps.iter().flat_map(Self::mappings)))
                .collect(),
            Self::Check(..) => Vec::new(),
            Self::Try(_, steps) | Self::Catch(_, steps) => steps.iter().flat_map(Self::mappings).collect(),
        }
    }
}
