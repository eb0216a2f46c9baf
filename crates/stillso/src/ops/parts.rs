//! What does an operation hand to the folders below it?
//!
//! Not its call, which reaches everything, but what each of them needs: to read a space, or to change one.

use crate::engine::Call;
use crate::ledger::Space;
use crate::model::{Fact, Result};
use crate::retrieve::Searcher;
use crate::write::{Intake, Readers, Writing};

impl Call<'_> {
    pub(super) fn searcher(&self) -> Searcher<'_> {
        let engine = self.engine;
        Searcher {
            caller: self.caller,
            scope: &self.scope,
            user: self.name.user.as_deref().or(self.scope.user.as_deref()),
            zone: &engine.zone,
            indexes: &engine.indexes,
            attribute_states: &engine.attribute_states,
            lexicon: &engine.lexicon,
            last_query: &self.last_query,
            minilm: &engine.minilm,
            embedder: engine.options.embedder.as_deref(),
            reranker: engine.options.reranker.as_deref(),
            llm: engine.options.llm.as_deref(),
            notices: &self.notices,
        }
    }

    pub(super) fn writing(&self) -> Writing<'_> {
        Writing {
            caller: self.caller,
            scope: &self.scope,
            zone: &self.engine.zone,
            indexes: &self.engine.indexes,
            embeddings: &self.embeddings,
            notices: &self.notices,
        }
    }

    pub(super) fn intake(&self) -> Intake<'_> {
        let (options, searcher) = (&self.engine.options, self.searcher());
        let nearest = move |space: &Space, text: &str, count| -> Result<Vec<Fact>> {
            searcher.nearest(space, text, count)
        };
        let readers = Readers {
            minilm: &self.engine.minilm,
            llm: options.llm.as_deref(),
            extractor: options.extractor,
            nearest: Box::new(nearest),
            tallies: &self.engine.tallies,
            zone: &self.engine.zone,
            notices: &self.notices,
        };
        Intake {
            readers,
            writing: self.writing(),
            commits: &self.commits,
        }
    }
}
