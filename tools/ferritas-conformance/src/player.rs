//! Answers commands by calling the public API.

use std::collections::HashSet;

use ferritas::ErrorKind;
use ferritas::prelude::*;

use crate::components::{self, K, P, Trace, component, make, parse, set_flag};
use crate::names::{self, Names, numbered, words};
use crate::{systems, watch};

/// Why a command has no result.
enum Problem {
    Refused(ferritas::Error),
    Malformed(String),
}

impl From<ferritas::Error> for Problem {
    fn from(error: ferritas::Error) -> Self {
        Self::Refused(error)
    }
}

impl From<String> for Problem {
    fn from(why: String) -> Self {
        Self::Malformed(why)
    }
}

pub struct Player {
    context: Context<Trace>,
    names: Names,
    collectors: Vec<Collector<Trace>>,
    systems: Feature<Context<Trace>>,
    system_count: usize,
    watched: HashSet<String>,
}

impl Player {
    /// The answer to `command`, or why it is not a command. `context N` starts the player.
    pub fn answer(player: &mut Option<Self>, command: &str) -> Result<String, String> {
        let words: Vec<&str> = command.split_whitespace().collect();
        if let ["context", start] = words[..] {
            *player = Some(Self::new(start.parse().map_err(|_| format!("`{start}` is not a creation index"))?));
            return Ok("ok".to_owned());
        }
        let player = player.as_mut().ok_or("a trace starts with `context N`")?;
        let result = match player.ask(&words).transpose().unwrap_or_else(|| player.act(&words).map(|()| String::new()))
        {
            Ok(result) => result,
            Err(Problem::Refused(error)) => format!("error {}", refusal(&error)?),
            Err(Problem::Malformed(why)) => return Err(why),
        };
        let events = std::mem::take(&mut player.names.transcript().events);
        let parts = [result].into_iter().chain(events).filter(|part| !part.is_empty());
        Ok(parts.reduce(|answer, part| answer + "; " + &part).unwrap_or_else(|| "ok".to_owned()))
    }

    fn new(start: u64) -> Self {
        Self {
            context: Context::with_start_index(start),
            names: Names::default(),
            collectors: Vec::new(),
            systems: Feature::new("trace"),
            system_count: 0,
            watched: HashSet::new(),
        }
    }

    /// The commands that have a result; `None` for the others.
    fn ask(&mut self, command: &[&str]) -> Result<Option<String>, Problem> {
        let Self { context, names, collectors, .. } = self;
        Ok(Some(match *command {
            ["create"] => {
                let entity = context.create();
                names.of(context, entity)
            }
            ["show", name] => match names.entity(context, name)? {
                entity if context.contains(entity) => words(context.components_of(entity).map(components::show)),
                _ => "dead".to_owned(),
            },
            ["count"] => context.len().to_string(),
            ["group", ref parts @ ..] => {
                let group = context.group(matcher(parts)?);
                format!("g{}", context.groups().take_while(|&earlier| earlier != group).count())
            }
            ["members", group] => {
                names.list(context, context.members(names::group(context, group)?).in_creation_order())
            }
            ["single", group] => names.list(context, context.members(names::group(context, group)?).try_single()?),
            ["index", key] if key.starts_with('K') => {
                let mut entities: Vec<_> = context.entities_with::<K>(&parse(key)?.1).collect();
                entities.sort_by_key(|&entity| context.creation_index(entity));
                names.list(context, entities)
            }
            ["primary", key] if key.starts_with('P') => names.list(context, context.entity_with::<P>(&parse(key)?.1)),
            ["collector", triggers] => {
                let trigger = systems::trigger(context, triggers)?;
                collectors.push(Collector::new(context, trigger));
                format!("c{}", collectors.len() - 1)
            }
            ["drain", name] => {
                let batch = collector(collectors, name)?.drain(context);
                names.list(context, batch)
            }
            ["system", triggers, filter, action] => {
                let name = format!("s{}", self.system_count);
                self.systems.add(systems::reactive(context, names, &name, [triggers, filter, action])?);
                self.system_count += 1;
                name
            }
            ["retained"] => context.retained_entities().len().to_string(),
            _ => return Ok(None),
        }))
    }

    fn act(&mut self, command: &[&str]) -> Result<(), Problem> {
        let Self { context, names, collectors, systems, watched, .. } = self;
        match *command {
            [verb @ ("add" | "replace"), entity, value] => {
                let (entity, (info, number)) = (names.entity(context, entity)?, parse(value)?);
                let put = if verb == "add" { Context::try_add_by_index } else { Context::try_replace_by_index };
                put(context, entity, info.index(), make(info, number))?;
            }
            ["remove", entity, name] => {
                context.try_remove_by_index(names.entity(context, entity)?, component(name)?.index())?
            }
            ["flag", entity, name, state @ ("on" | "off")] => {
                set_flag(context, names.entity(context, entity)?, name, state == "on")??
            }
            ["destroy", entity] => context.try_destroy(names.entity(context, entity)?)?,
            ["activate", name] => collector(collectors, name)?.activate(context),
            ["deactivate", name] => collector(collectors, name)?.deactivate(context),
            ["execute"] => systems.execute(context),
            ["systems", "activate"] => systems.activate(context),
            ["systems", "deactivate"] => systems.deactivate(context),
            ["systems", "clear"] => systems.clear(context),
            ["retain", entity, owner] => context.try_retain(names.entity(context, entity)?, owner.to_owned())?,
            ["release", entity, owner] => context.try_release(names.entity(context, entity)?, owner)?,
            ["watch", subject] if watched.contains(subject) => {}
            ["watch", subject] => {
                watch::watch(context, names, subject)??;
                watched.insert(subject.to_owned());
            }
            _ => return Err("not a command, or its arguments are wrong".to_owned().into()),
        }
        Ok(())
    }
}

fn refusal(error: &ferritas::Error) -> Result<&'static str, String> {
    match error.kind() {
        ErrorKind::DeadEntity => Ok("destroyed"),
        ErrorKind::AlreadyPresent => Ok("present"),
        ErrorKind::Absent => Ok("absent"),
        ErrorKind::SeveralEntities => Ok("several"),
        ErrorKind::AlreadyRetained => Ok("retained"),
        ErrorKind::NotRetained => Ok("not-retained"),
        _ => Err(error.to_string()),
    }
}

fn collector<'a>(collectors: &'a mut [Collector<Trace>], name: &str) -> Result<&'a mut Collector<Trace>, String> {
    collectors.get_mut(numbered(name, 'c')? as usize).ok_or_else(|| format!("{name} has not been created"))
}

/// Reads `all=A,B any=C none=F`.
fn matcher(parts: &[&str]) -> Result<Matcher<Trace>, String> {
    let [mut all, mut any, mut none] = [const { Vec::new() }; 3];
    for part in parts {
        let (list, names) = match part.split_once('=') {
            Some(("all", names)) => (&mut all, names),
            Some(("any", names)) => (&mut any, names),
            Some(("none", names)) => (&mut none, names),
            _ => return Err(format!("expected `all=`, `any=` or `none=`, found `{part}`")),
        };
        names.split(',').try_for_each(|name| component(name).map(|info| list.push(info.index())))?;
    }
    Ok(Matcher::from_indices(&all, &any, &none))
}
