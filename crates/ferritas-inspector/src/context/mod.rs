//! Requests about one context.

mod entity;
mod list;
mod matcher;
mod overview;

use ferritas::{ComponentInfo, Context, Contexts, Entity, Includes, Schema, Visitor};
use serde_json::{Value, json};

use crate::record::Recorder;
use crate::request::{Answer, ContextRequest};
use crate::value::from_json;

/// Answers for the context whose kind is called `name`.
pub fn answer<W: Contexts>(world: &mut W, name: &str, request: ContextRequest, recorder: &Recorder) -> Answer {
    let mut dispatch = Dispatch { world, name, recorder, request: Some(request), answer: None };
    W::visit(&mut dispatch);
    dispatch.answer.unwrap_or_else(|| Err(format!("the game has no context called `{name}`.")))
}

struct Dispatch<'a, W> {
    world: &'a mut W,
    name: &'a str,
    recorder: &'a Recorder,
    request: Option<ContextRequest>,
    answer: Option<Answer>,
}

impl<W> Visitor<W> for Dispatch<'_, W> {
    fn context<C: Schema>(&mut self, _: &'static str)
    where
        W: Includes<Context<C>>,
    {
        if let Some(request) = self.request.take_if(|_| self.name == C::NAME) {
            self.answer = Some(answer_in(self.world.part_mut(), request, self.recorder));
        }
    }
}

fn answer_in<C: Schema>(context: &mut Context<C>, request: ContextRequest, recorder: &Recorder) -> Answer {
    use ContextRequest::*;
    let edited = match request {
        Overview => return Ok(overview::overview(context)),
        Components => return Ok(overview::components::<C>()),
        Entities(filter) => return list::page(context, &filter),
        Find { index, after } => return list::find(context, &index, after.as_deref()),
        Example { component: name } => return Ok(entity::example(context, component::<C>(&name)?)),
        Entity { entity } => return Ok(entity::describe(context, handle(&entity)?)),
        Create => return context.try_spawn(()).map(|entity| json!(entity)).map_err(|error| error.to_string()),
        Destroy { entity } => context.try_destroy(handle(&entity)?),
        Rename { entity, name } => context.try_rename(handle(&entity)?, &name),
        Add { entity, component: name, json } => {
            let info = component::<C>(&name)?;
            context.try_add_by_index(handle(&entity)?, info.index(), from_json(info, &json)?)
        }
        Set { entity, component: name, path, json } => {
            let (entity, info) = (handle(&entity)?, component::<C>(&name)?);
            let value = entity::edited(context, entity, info, &path, &json)?;
            context.try_replace_by_index(entity, info.index(), value)
        }
        Remove { entity, component: name } => {
            context.try_remove_by_index(handle(&entity)?, component::<C>(&name)?.index())
        }
        RecordHistory { entity, on: true } => recorder.start_history(context, handle(&entity)?),
        RecordHistory { entity, on: false } => {
            recorder.stop_history(handle::<C>(&entity)?);
            Ok(())
        }
    };
    edited.map(|()| Value::Null).map_err(|error| error.to_string())
}

fn handle<C>(text: &str) -> Result<Entity<C>, String> {
    text.parse().map_err(|error| format!("{error}."))
}

/// The component with this name, or else with this name in another case.
fn component<C: Schema>(name: &str) -> Result<&'static ComponentInfo, String> {
    let exact = C::components().iter().find(|info| info.name() == name);
    let found = exact.or_else(|| C::components().iter().find(|info| info.name().eq_ignore_ascii_case(name)));
    found.ok_or_else(|| format!("{} has no component called `{name}`.", C::NAME))
}
