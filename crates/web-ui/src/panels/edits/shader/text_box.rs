//! The page's end of `www/editor.js`. Where that cannot be loaded, a plain text box stands in.

use js_sys::{Function, Promise};
use rdc_protocol::edits::Diagnostic;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{KeyboardEvent, Node};

use crate::prelude::*;

const PLAIN: &str =
    "This is a plain text box, as the editor could not be loaded. A page that was built without npm has none.";

#[wasm_bindgen]
extern "C" {
    /// `www/main.js` defines it.
    #[wasm_bindgen(js_name = loadEditor)]
    fn load_editor() -> Promise;

    type Module;
    #[wasm_bindgen(method)]
    fn open(this: &Module, host: &Node, text: &str, language: &str, changed: &Function, apply: &Function) -> Editor;

    #[derive(Clone)]
    type Editor;
    #[wasm_bindgen(method, js_name = setText)]
    fn set_text(this: &Editor, text: &str);
    #[wasm_bindgen(method, js_name = setDiagnostics)]
    fn set_diagnostics(this: &Editor, diagnostics: JsValue);
    #[wasm_bindgen(method)]
    fn close(this: &Editor);
}

#[derive(Clone, Copy)]
pub struct TextBox {
    pub text: Signal<String>,
    pub language: &'static str,
    pub diagnostics: ReadSignal<Vec<Diagnostic>>,
}

impl TextBox {
    pub fn view(self, apply: impl Fn() + Copy + 'static) -> View {
        let module = load(|| async { Ok(JsFuture::from(load_editor()).await.ok().map(Module::unchecked_from_js)) });
        module.view(move |module| match module.is_some() {
            true => self.rich(module, apply),
            false => self.plain(apply),
        })
    }

    fn rich(self, module: Rc<Option<Module>>, apply: impl Fn() + Copy + 'static) -> View {
        let Self { text, language, diagnostics } = self;
        let host = create_node_ref();
        on_mount(move || {
            let (Some(module), Some(host)) = (&*module, host.try_get()) else { return };
            let scope = use_current_scope();
            let changed = Closure::<dyn Fn(String)>::new(move |typed| scope.run_in(|| text.set(typed)));
            let applied = Closure::<dyn Fn()>::new(move || scope.run_in(apply));
            let (on_change, on_apply) = (changed.as_ref().unchecked_ref(), applied.as_ref().unchecked_ref());
            let editor = module.open(&host, &text.get_clone_untracked(), language, on_change, on_apply);
            let (for_text, for_diagnostics) = (editor.clone(), editor.clone());
            create_effect(move || for_text.set_text(&text.get_clone()));
            create_effect(move || {
                let all = serde_wasm_bindgen::to_value(&diagnostics.get_clone());
                for_diagnostics.set_diagnostics(all.expect("diagnostics are plain data"));
            });
            on_cleanup(move || {
                editor.close();
                drop((changed, applied));
            });
        });
        // The editor's shadow root hides this copy, which is what a finding shows.
        el("code-editor").r#ref(host).children(tags::pre().children(move || text.get_clone())).into()
    }

    fn plain(self, apply: impl Fn() + 'static) -> View {
        let key = move |event: KeyboardEvent| {
            if is_chord(&event) && matches!(event.key().as_str(), "Enter" | "s") {
                event.prevent_default();
                apply();
            }
        };
        let area = tags::textarea().class("plain-editor mono").attr("aria-label", "Shader source");
        (notice(PLAIN), area.attr("spellcheck", "false").bind(bind::value, self.text).on(on::keydown, key)).into()
    }
}
