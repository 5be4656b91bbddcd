package lab

// Spec says what is in a lab. Presets, lab files and fabric dumps all become one.
type Spec struct {
	Name    string
	Chassis []ChassisSpec
	Hosts   []HostSpec
	Cables  []CableSpec
}

// ChassisSpec is one switch.
type ChassisSpec struct {
	Name  string
	Model string
	// Slots lists those that differ from a full chassis.
	Slots map[string]PartSpec
}

// PartSpec is what one slot holds.
type PartSpec struct {
	// Model is empty for an empty slot.
	Model string
}

// HostSpec is one server.
type HostSpec struct {
	Name    string
	Adapter string
}

// CableSpec joins two ports, named as users name them.
type CableSpec struct {
	From, To string
}
