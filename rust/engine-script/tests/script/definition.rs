//! A definition through edits of its layout and of its files.

use backroads_engine::EngineLayout;
use backroads_engine_script::{EngineDefinition, ScriptCache};

use super::*;

fn definitions<const N: usize>() -> [EngineDefinition; N] {
    let cache: &ScriptCache = Box::leak(Box::default());
    [(); N].map(|()| EngineDefinition::new(cache))
}

fn model(definition: &EngineDefinition) -> Arc<EngineModel> {
    definition.model_and_error().0.unwrap()
}

fn error(definition: &EngineDefinition) -> String {
    definition.model_and_error().1.unwrap_or_default()
}

#[test]
fn equal_engines_share_a_model_for_as_long_as_one_is_in_use() {
    let [mut first, mut second] = definitions();
    assert!(Arc::ptr_eq(&model(&first), &model(&second)));
    let mut files = store(&[("a.mr", TWIN), ("b.mr", TWIN)]);
    first.read_script(&mut files, "a.mr", "").unwrap();
    second.read_script(&mut files, "b.mr", "").unwrap();
    assert!(Arc::ptr_eq(&model(&first), &model(&second)));
    let shared = Arc::downgrade(&model(&first));
    drop((first, second));
    assert_eq!(shared.strong_count(), 0);
}

#[test]
fn a_layout_that_is_no_engine_gives_the_latest_that_was_however_many_edits_ago() {
    let [mut definition] = definitions();
    let mut layout = EngineLayout {
        cylinder_count: 4,
        ..EngineLayout::default()
    };
    definition.set_layout(&layout);
    for number in 0..100 {
        layout.firing_order = vec![number];
        definition.set_layout(&layout);
    }
    assert_eq!(model(&definition).cylinder_count(), 4);
    assert!(error(&definition).contains("`firing_order`"));
    definition.set_layout(&EngineLayout::default());
    assert_eq!(model(&definition).cylinder_count(), 8);
    assert_eq!(error(&definition), "");
}

#[test]
fn a_broken_edit_is_noticed_and_keeps_the_last_engine_until_it_is_mended() {
    let [mut definition] = definitions();
    let mut files = store(&[("a.mr", TWIN)]);
    definition.read_script(&mut files, "a.mr", "").unwrap();
    let twin = model(&definition);
    assert!(!definition.is_stale(&mut files));

    let mut files = store(&[("a.mr", "import \"twin.mr\"")]);
    assert!(definition.is_stale(&mut files));
    assert!(definition.read_script(&mut files, "a.mr", "").is_err());
    assert!(error(&definition).contains("twin.mr") && Arc::ptr_eq(&model(&definition), &twin));
    assert!(!definition.is_stale(&mut files));

    files.insert("twin.mr".into(), twin_with("\"Twin\"", "\"Mended\"").into());
    assert!(definition.is_stale(&mut files));
    definition.read_script(&mut files, "a.mr", "twin").unwrap();
    assert_eq!(model(&definition).spec().name, "Mended");
    definition.clear_script();
    assert_eq!(model(&definition).cylinder_count(), 8);
}

#[test]
fn a_saved_copy_stands_in_quietly_for_a_missing_file_and_loudly_for_a_broken_one() {
    let [mut original, missing, broken] = definitions();
    let mut files = store(&[("a.mr", TWIN)]);
    original.read_script(&mut files, "a.mr", "").unwrap();
    for (mut copy, mut files) in [(missing, store(&[])), (broken, store(&[("a.mr", "?")]))] {
        copy.set_saved_copy(Some(original.loaded().unwrap().embedded.clone()));
        let outcome = copy.read_script(&mut files, "a.mr", "");
        assert_eq!(outcome.is_ok(), files.is_empty());
        assert_eq!(error(&copy).is_empty(), files.is_empty());
        assert_eq!(model(&copy).cylinder_count(), 2);
    }
}
