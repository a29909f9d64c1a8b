//! Requests about one context.

mod edit;
mod entity;
mod list;
mod lookup;
mod matcher;
mod overview;
mod past;
mod relations;

use edit::{Editor, Rebuilt};
use ferritas::timeline::Timeline;
use ferritas::{Context, Contexts, Includes, Schema, Visitor};
use lookup::{component, handle};
use past::Search;
use serde_json::{Value, json};

use crate::edits::{Edits, Inverse};
use crate::game::{Game, PrefabSets};
use crate::record::Recorder;
use crate::request::{Answer, ContextRequest};
use crate::value::{Homes, Revision, blank};

/// Work for a context whose kind is known only by name.
trait Task<W> {
    type Output;

    fn run<C: Schema>(self, context: &mut Context<C>, homes: &Homes) -> Result<Self::Output, String>
    where
        W: Includes<Context<C>>;
}

fn run_in<W: Contexts, T: Task<W>>(world: &mut W, name: &str, task: T) -> Result<T::Output, String> {
    struct Dispatch<'a, W, T: Task<W>> {
        world: &'a mut W,
        name: &'a str,
        task: Option<T>,
        outcome: Option<Result<T::Output, String>>,
    }

    impl<W: Contexts, T: Task<W>> Visitor<W> for Dispatch<'_, W, T> {
        fn context<C: Schema>(&mut self, _: &'static str)
        where
            W: Includes<Context<C>>,
        {
            if let Some(task) = self.task.take_if(|_| self.name == C::NAME) {
                self.outcome = Some(task.run(self.world.part_mut(), &Homes::of::<W>()));
            }
        }
    }

    let mut dispatch = Dispatch { world, name, task: Some(task), outcome: None };
    W::visit(&mut dispatch);
    dispatch.outcome.unwrap_or_else(|| Err(format!("the game has no context called `{name}`.")))
}

/// What a request needs besides the game.
pub struct Tools<'a> {
    pub recorder: &'a Recorder,
    pub edits: &'a mut Edits,
    pub prefabs: &'a PrefabSets,
    pub paused: bool,
}

/// Answers for the context whose kind is called `name`.
pub fn answer<W: Contexts>(game: &mut Game<'_, W>, name: &str, request: ContextRequest, tools: Tools<'_>) -> Answer {
    let timeline = game.travel.as_mut().map(|travel| &mut *travel.timeline);
    run_in(game.world, name, Question { request, tools, timeline })
}

pub fn undo<W: Contexts>(world: &mut W, name: &str, entity: u64, inverse: Inverse) -> Result<Option<Rebuilt>, String> {
    run_in(world, name, Undoing { entity, inverse })
}

struct Undoing {
    entity: u64,
    inverse: Inverse,
}

impl<W> Task<W> for Undoing {
    type Output = Option<Rebuilt>;

    fn run<C: Schema>(self, context: &mut Context<C>, homes: &Homes) -> Result<Self::Output, String> {
        self.inverse.apply(context, lookup::from_bits(self.entity), homes)
    }
}

struct Question<'a, 'b, W> {
    request: ContextRequest,
    tools: Tools<'a>,
    timeline: Option<&'b mut Timeline<W>>,
}

impl<W: Contexts> Task<W> for Question<'_, '_, W> {
    type Output = Value;

    fn run<C: Schema>(self, context: &mut Context<C>, homes: &Homes) -> Answer
    where
        W: Includes<Context<C>>,
    {
        use ContextRequest::*;
        let Self { request, tools: Tools { recorder, edits, prefabs, paused }, timeline } = self;
        let editor = Editor { context, edits, homes };
        let context = &mut *editor.context;
        match request {
            Overview => return Ok(overview::overview(context)),
            Components => return Ok(overview::components(context)),
            Entities(filter) => return list::page(context, &filter),
            Retained { page } => return Ok(list::retained(context, page)),
            Pending { collector, page } => return list::pending(context, collector, page),
            Sources { component: name, entity, page } => {
                return relations::sources(context, component::<C>(&name)?, handle(&entity)?, page);
            }
            Tree(branch) => return relations::tree(context, &branch),
            Changes { component, skip } => return Ok(Search::<W, C>::new(timeline, component, paused)?.changes(skip)),
            Past { entity, component, until } => {
                return Ok(Search::<W, C>::new(timeline, component, paused)?.past(handle(&entity)?, until));
            }
            Prefabs => return Ok(prefabs.get::<C>().into_iter().flat_map(|set| set.names()).collect()),
            Spawn { prefab } => return editor.spawn(prefabs, &prefab).map(|entity| json!(entity)),
            Find { index, after } => return list::find(context, &index, after.as_deref()),
            Example { component: name } => return Ok(entity::example(context, component::<C>(&name)?)),
            Blank { component: name } => return Ok(blank(component::<C>(&name)?).into()),
            Entity { entity } => return Ok(entity::describe(context, handle(&entity)?, recorder, homes)),
            Create => return editor.create().map(|entity| json!(entity)),
            Destroy { entity } => editor.destroy(handle(&entity)?)?,
            Rename { entity, name } => editor.rename(handle(&entity)?, &name)?,
            Add { entity, component: name, json } => {
                editor.add(handle(&entity)?, component::<C>(&name)?, &json)?;
            }
            Set { entity, component: name, path, json } => {
                editor.revise(handle(&entity)?, component::<C>(&name)?, &Revision::Json { path, json })?;
            }
            Revise { entity, component: name, revision } => {
                editor.revise(handle(&entity)?, component::<C>(&name)?, &revision)?;
            }
            Remove { entity, component: name } => editor.remove(handle(&entity)?, component::<C>(&name)?)?,
            RecordHistory { entity, on: true } => {
                recorder.start_history(context, handle(&entity)?).map_err(|error| error.to_string())?;
            }
            RecordHistory { entity, on: false } => recorder.stop_history(handle::<C>(&entity)?),
            ForgetHistory { entity } => recorder.forget_history(handle::<C>(&entity)?),
        }
        Ok(Value::Null)
    }
}
