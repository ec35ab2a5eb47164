extends Resource
## The light and the colours of one hour. Its resource name is what the menu shows.

@export_range(0.0, 90.0, 0.1, "suffix:°") var sun_elevation_degrees: float = 16.0
## From +Z toward +X.
@export_range(-180.0, 180.0, 0.1, "suffix:°") var sun_azimuth_degrees: float = 0.0
@export_color_no_alpha var sun_color: Color = Color.WHITE
@export_range(0.0, 4.0) var sun_energy: float = 1.0
## The light in the shade.
@export_color_no_alpha var ambient_color: Color = Color.GRAY
@export var needs_headlights: bool = false

@export_group("Sky")
@export_color_no_alpha var zenith_color: Color = Color.CORNFLOWER_BLUE
@export_color_no_alpha var middle_color: Color = Color.SKY_BLUE
@export_color_no_alpha var horizon_color: Color = Color.WHITE
@export_color_no_alpha var cloud_color: Color = Color.WHITE
@export_color_no_alpha var cloud_shade_color: Color = Color.GRAY
@export_range(0.0, 1.0) var cloud_cover: float = 0.47

@export_group("Haze")
@export_color_no_alpha var haze_color: Color = Color.LIGHT_STEEL_BLUE
## How far away the haze hides about two thirds of a hill.
@export_range(500.0, 50000.0, 1.0, "suffix:m") var haze_distance_m: float = 8000.0
## How brightly the haze glows toward the sun.
@export_range(0.0, 1.0) var sun_scatter: float = 0.3
