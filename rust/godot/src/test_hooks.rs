//! What only tests may reach: the help, and faults that the test runner must notice. Never in a
//! shipped library.

use backroads_jobs::Priority;
use godot::prelude::*;

use crate::terrain::QuadTreeTerrain;

#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
struct BackroadsTestHooks;

#[godot_api]
impl BackroadsTestHooks {
    /// The XML that the editor gets for each class.
    #[func]
    fn get_help_pages() -> PackedStringArray {
        godot::docs::__gather_xml_docs()
            .map(|page| GString::from(&page))
            .collect()
    }

    #[func]
    fn get_layer_visit_count(terrain: Gd<QuadTreeTerrain>) -> i64 {
        terrain.bind().layer_visit_count() as i64
    }

    #[func]
    fn panic() {
        panic!("a panic on purpose");
    }

    #[func]
    fn panic_on_worker() {
        backroads_jobs::spawn(Priority::Background, || {
            panic!("a worker's panic on purpose")
        });
    }
}
