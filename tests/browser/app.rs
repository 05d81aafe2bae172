//! The static site as an app: installed, offline, updated, and opened with a file.

use serde_json::json;

use crate::{
    harness::{Page, Site},
    replay::{PICTURE, RED},
    support::fixture,
};

const NEW_VERSION: &str = "There is a new version of rdscope";
/// The page fetches it only when asked to, as it does its editor and decoders.
const LATE_FILE: &str = "editor-licenses.txt";

/// A first visit, which lasts until the site is stored.
fn visit(site: &Site) -> Page {
    let page = Page::at(&site.url);
    page.wait_until("navigator.serviceWorker.controller != null");
    page
}

/// Lists a new version on the host, in which the late file holds `text`.
fn publish_list(page: &Page, site: &Site, version: &str, text: &str) {
    let digest = format!("crypto.subtle.digest('SHA-256', new TextEncoder().encode({}))", json!(text));
    let mut list = page.eval("rdscopeSite");
    list["hashes"][LATE_FILE] =
        page.eval(&format!("'sha256-' + btoa(String.fromCharCode(...new Uint8Array(await {digest})))"));
    list["version"] = version.into();
    site.replace("version.js", &format!("globalThis.rdscopeSite = {list};"));
}

/// Gives the state in which the new version's worker comes to rest.
fn update(page: &Page) -> String {
    page.eval(
        "navigator.serviceWorker.ready.then(it => it.update()).then(it => window.newest = it.installing ?? it.waiting)",
    );
    page.wait_until("newest?.state != 'installing' && (newest?.state ?? 'redundant')").as_str().unwrap().into()
}

fn late_file(page: &Page) -> String {
    page.eval(&format!("fetch('{LATE_FILE}').then(it => it.text())")).as_str().unwrap().into()
}

#[test]
fn chromium_finds_the_site_installable() {
    let site = Site::start();
    let page = Page::at(&site.url);
    page.wait_until("!!document.querySelector('link[rel=manifest]')");
    // Each test's profile is a private one, in which nothing can be installed.
    let errors = page.devtools("Page.getInstallabilityErrors", json!({}))["installabilityErrors"].take();
    assert!(errors.as_array().unwrap().iter().all(|error| error["errorId"] == "in-incognito"), "{errors}");
    let manifest = page.devtools("Page.getAppManifest", json!({}));
    assert_eq!(manifest["errors"], json!([]));
    assert_eq!(manifest["manifest"]["scope"], site.url);
}

#[test]
fn after_one_visit_the_site_works_offline() {
    let site = Site::start();
    let page = visit(&site);
    // First in the tab that came from the host, and then in one that never reached it.
    site.go_offline();
    for _ in 0..2 {
        page.allow_drawing(true);
        page.open(&fixture("gl-quads"));
        page.select_event(21);
        page.show_panel("Event");
        assert_eq!(page.pixel(PICTURE, 10, 10), RED);
        page.show_panel("Shaders");
        page.wait_for_text(".panel.shaders", "main");
        assert_eq!(page.eval("loadEditor().then(() => true)"), true);
        let fetch_all = "Promise.all(Object.keys(rdscopeSite.hashes).map(name => fetch(name)))";
        assert_eq!(page.eval(&format!("(await {fetch_all}).every(it => it.ok)")), true);
        page.reload();
    }
    page.click_text("button", "Open the sample");
    page.wait_for(".navigator [data-kind=draw]");
}

#[test]
fn a_new_version_waits_for_every_open_tab_and_then_replaces_the_old_one() {
    let site = Site::start();
    let page = visit(&site);
    let old = late_file(&page);
    page.eval("caches.open('of another site').then(() => true)");
    page.open(&fixture("gl-quads"));

    publish_list(&page, &site, "half uploaded", "new");
    assert_eq!(update(&page), "redundant");
    site.replace(LATE_FILE, "new");
    publish_list(&page, &site, "second", "new");
    assert_eq!(update(&page), "installed");
    page.wait_for_text(".toast", NEW_VERSION);
    assert_eq!((late_file(&page), page.count(".workspace")), (old.clone(), 1));

    page.run_script("addEventListener('click', () => open(location.pathname, 'other'), { once: true })");
    page.click_text(".toast button", "Dismiss");
    page.wait_until("!!open('', 'other').document.querySelector('.app')");
    page.reload();
    assert_eq!(late_file(&page), old);

    // The other tab is counted until its document has gone.
    page.run_script("open('', 'other').close()");
    site.go_offline();
    let is_updated = (0..20).any(|_| {
        page.reload();
        page.eval("rdscopeSite.version") == "second"
    });
    assert!(is_updated);
    assert_eq!(late_file(&page), "new");
    assert_eq!(page.eval("caches.keys()"), json!(["of another site", format!("rdscope {} second", site.url)]));
}

#[test]
fn a_page_from_a_sidecar_is_no_app_with_its_token_or_without() {
    let page = Page::served(&[]);
    for _ in 0..2 {
        assert_eq!(page.eval("import('./app.js').then(app => app.becomeApp())"), false);
        assert_eq!(page.eval("caches.keys()"), json!([]));
        page.run_script("sessionStorage.clear()");
        page.reload();
    }
}

#[test]
fn a_file_that_the_system_launches_the_app_with_is_opened() {
    let page = Page::empty();
    // Only an installed app is launched, so this stands in for the browser's queue.
    let queue = "Object.defineProperty(window, 'launchQueue', { value: { setConsumer: it => window.launch = it } })";
    page.devtools("Page.enable", json!({}));
    page.devtools("Page.addScriptToEvaluateOnNewDocument", json!({ "source": queue }));
    page.reload();
    page.eval("launch({ files: [{ name: 'gone.rdc', getFile: () => Promise.reject(new Error('it was moved')) }] })");
    page.wait_for_text(".toast", "gone.rdc could not be opened: it was moved");
    let file = "new File([await (await fetch('sample.rdc')).blob()], 'launched.rdc')";
    page.eval(&format!("launch({{ files: [{{ getFile: async () => {file} }}] }})"));
    page.wait_for(".navigator [data-kind=draw]");
    page.wait_until("document.title.includes('launched.rdc')");
}
