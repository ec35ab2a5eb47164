//! Sorts the engine's classes by what a shift must do about them.

/// Picks some kinds.
pub type KindFilter = fn(NodeKind) -> bool;

/// What matters to a shift about a node's class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    /// Has no position, and does nothing but hold others.
    Folder,
    /// May show another world.
    Viewport,
    /// Plays animations.
    Mixer,
    /// Follows a navigation path.
    Agent,
    /// Any other node with no position.
    Other,
    /// Has a position, and does nothing but hold others.
    Folder3D,
    /// A body that physics moves.
    RigidBody,
    /// A body that walks.
    CharacterBody,
    /// A static or animated body, or a bone.
    OtherBody,
    /// A collision object that is no body.
    Area,
    /// Keeps bodies of its own on the physics server.
    ColliderOwner,
    /// Ties two bodies, or one to the world.
    Joint,
    /// Its points are in the world's space, while its node stays at zero.
    SoftBody,
    /// A camera.
    Camera,
    /// Hears sounds in place of the camera.
    Listener,
    /// Plays a sound.
    Sound,
    /// Emits particles.
    Particles,
    /// A part of a navigation map.
    Region,
    /// Places its children at its end.
    SpringArm,
    /// Its parent, a path, places it.
    PathFollower,
    /// A ray or shape cast.
    Cast,
    /// Anything else that is drawn.
    Visual,
    /// Any other node with a position.
    Other3D,
}

impl NodeKind {
    /// The kind of a class, or of the nearest of its bases that has one. `base_of` names a base.
    pub fn of_class(class: &str, base_of: impl Fn(&str) -> String) -> Self {
        match class {
            "Node" | "" => Self::Folder,
            "Viewport" => Self::Viewport,
            "AnimationMixer" => Self::Mixer,
            "NavigationAgent3D" => Self::Agent,
            "Node3D" => Self::Folder3D,
            "RigidBody3D" => Self::RigidBody,
            "CharacterBody3D" => Self::CharacterBody,
            "PhysicsBody3D" => Self::OtherBody,
            "CollisionObject3D" => Self::Area,
            "CSGShape3D" | "GridMap" => Self::ColliderOwner,
            "Joint3D" => Self::Joint,
            "SoftBody3D" => Self::SoftBody,
            "Camera3D" => Self::Camera,
            "AudioListener3D" => Self::Listener,
            "AudioStreamPlayer3D" => Self::Sound,
            "CPUParticles3D" | "GPUParticles3D" => Self::Particles,
            "NavigationRegion3D" => Self::Region,
            "SpringArm3D" => Self::SpringArm,
            "PathFollow3D" => Self::PathFollower,
            "RayCast3D" | "ShapeCast3D" => Self::Cast,
            "VisualInstance3D" => Self::Visual,
            _ => match Self::of_class(&base_of(class), base_of) {
                Self::Folder => Self::Other,
                Self::Folder3D => Self::Other3D,
                kind => kind,
            },
        }
    }

    /// Whether it has a position.
    pub fn is_3d(self) -> bool {
        !matches!(
            self,
            Self::Folder | Self::Viewport | Self::Mixer | Self::Agent | Self::Other
        )
    }

    /// Whether it is a physics body with one pose.
    pub fn is_body(self) -> bool {
        matches!(
            self,
            Self::RigidBody | Self::CharacterBody | Self::OtherBody
        )
    }

    /// Whether the physics server must be told of its move.
    pub fn collides(self) -> bool {
        self.is_body() || matches!(self, Self::Area | Self::ColliderOwner)
    }

    /// Whether its speed makes a Doppler effect.
    pub fn has_doppler(self) -> bool {
        matches!(self, Self::Camera | Self::Listener | Self::Sound)
    }
}
