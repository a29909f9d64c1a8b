//! The files of the page, which are part of the program.

macro_rules! files {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../../page/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = files!(
    "api.js" "base.css" "change.js" "changes.js" "chart.js" "component.js" "controls.js" "dom.js" "editor.js"
    "entities.js" "entity.js" "format.js" "icon.svg" "index.html" "keys.js" "local.js" "main.js" "messages.js"
    "overview.js" "past.js" "recordings.js" "relations.js" "route.js" "rows.js" "scroll.js" "search.js" "shell.css"
    "shell.js" "slider.js" "sorting.js" "state-fields.js" "state.js" "systems.js" "theme.js" "tree.js" "types.js"
    "value.js" "views.css" "views.js" "why.js" "widgets.js"
);

/// The content type and the content of the file at `path`.
pub fn file(path: &str) -> Option<(&'static str, &'static str)> {
    let name = if path == "/" { "index.html" } else { path.strip_prefix('/')? };
    let content_type = match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => return None,
    };
    FILES.iter().find(|file| file.0 == name).map(|file| (content_type, file.1))
}
