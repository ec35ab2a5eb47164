//! When a road's slower parts follow an edit: its collider and its earthworks.

/// How long edits must pause before what was put off follows them.
const PAUSE_S: f64 = 0.3;

/// What one tick builds of an endless road's new piece, to keep a frame's cost even.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum BuildStage {
    /// What is drawn.
    Meshes,
    /// The ground under it.
    Cutting,
    /// Those of its neighbours, once the terrain has told of the cut.
    Walls,
    /// The colliders, and whatever else is left. Any other road is always at this stage.
    #[default]
    Rest,
}

impl BuildStage {
    pub(crate) fn next(self) -> Option<Self> {
        match self {
            Self::Meshes => Some(Self::Cutting),
            Self::Cutting => Some(Self::Walls),
            Self::Walls => Some(Self::Rest),
            Self::Rest => None,
        }
    }
}

/// How much of a road one update builds.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum BuildScope {
    /// Only what is drawn.
    Meshes,
    /// That and its earthworks.
    Earthworks,
    /// The collider too.
    Everything,
}

/// Puts off the slow parts while a user drags in the editor, or an endless road builds in stages.
#[derive(Default)]
pub struct RebuildSchedule {
    /// Any other than the last holds back the earthworks, the collider and the news of a build.
    pub stage: BuildStage,
    pause_left_s: f64,
    is_wait_waived: bool,
    has_news: bool,
}

impl RebuildSchedule {
    /// Has the next frame's edits built whole, as when a drag has ended.
    pub fn waive_wait(&mut self) {
        self.is_wait_waived = true;
    }

    /// How much of a frame's edits to build.
    pub fn take_scope(&mut self, is_in_editor: bool) -> BuildScope {
        match self.stage {
            _ if std::mem::take(&mut self.is_wait_waived) => BuildScope::Everything,
            BuildStage::Rest if is_in_editor => BuildScope::Earthworks,
            BuildStage::Rest => BuildScope::Everything,
            _ => BuildScope::Meshes,
        }
    }

    /// Notes what an update has built. New meshes start the pause again.
    pub fn note_build(&mut self, has_meshes: bool, has_collider: bool) {
        if has_meshes {
            self.pause_left_s = PAUSE_S;
        }
        self.has_news |= has_meshes || has_collider;
    }

    /// Whether to announce a build now.
    pub fn take_news(&mut self) -> bool {
        self.stage == BuildStage::Rest && std::mem::take(&mut self.has_news)
    }

    /// Counts a frame of waiting, and says whether to build everything now. However slow the
    /// frames, that takes three of them.
    pub fn wait(&mut self, dt_s: f64, is_dragging: bool) -> bool {
        self.pause_left_s -= dt_s.min(PAUSE_S / 3.0);
        let is_over = self.pause_left_s <= 0.0 && !is_dragging;
        if is_over {
            self.stage = BuildStage::Rest;
        }
        is_over
    }
}
