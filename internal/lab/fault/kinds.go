package fault

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/base/suggest"
	"github.com/isrsim/isrsim/internal/lab/param"
	"github.com/isrsim/isrsim/internal/lab/room"
	"github.com/isrsim/isrsim/internal/sim/state"
)

// Kind is all that is known of one sort of fault. The commands, trials and drills draw on it, and know no kind by name.
// To add one, write a file like counters.go, and give it a line in the table of TestEachFaultShowsAndEndsWithItsRepair.
type Kind struct {
	Name    string `json:"name"`
	Summary string `json:"summary"`
	// Target and Repair say in words what Items and Remedy say as values.
	Target string        `json:"target"`
	Params []param.Param `json:"params"`
	Repair string        `json:"repair"`

	// Items are the sorts of thing that can be its target, the most usual first.
	Items  []chassis.ItemKind `json:"-"`
	Remedy Remedy             `json:"-"`
	// ShowsWithin is how long its symptoms need to develop, with the default settings. 0 means that they stand at once.
	ShowsWithin time.Duration `json:"-"`
	// Passes says that the symptom goes away without a repair, so that it has to be looked for just when ShowsWithin is up.
	Passes bool `json:"-"`
	// AtSMStart says that nothing shows until a subnet manager starts.
	AtSMStart bool `json:"-"`
	// Lesson is empty for a kind that drills do not use.
	Lesson Lesson `json:"-"`

	group group
	// volatile is a fault of a running system: there is none before the boot, and a restart ends it.
	volatile bool
	// darkens says that it takes its part's power, so that no latch has to be pressed before the repair.
	darkens  bool
	newCause func() (cause, []param.Setting)
}

// Remedy is the sort of work that ends a fault.
type Remedy uint8

// NewPart is the usual one, and NoRemedy is for a midplane.
const (
	NewPart Remedy = iota
	NewCable
	Restart
	Cleaning
	NoRemedy
)

// Lesson is what a drill needs to set a fault as a task.
type Lesson struct {
	// Number is its place in the list from which drills draw. It never changes, so that a seed keeps its drill.
	Number     int
	Difficulty Difficulty
	Hint       string
	// Finding ends a sentence that begins with the faulty thing, such as "had dead lanes".
	Finding string
}

// Difficulty is the lowest level of drill that has a kind.
type Difficulty uint8

const (
	NotDrilled Difficulty = iota
	Beginner
	Intermediate
	Advanced
)

// group orders the list of kinds. Within one they follow their files' names, and a seed's stories in a trial depend on that order.
type group uint8

const (
	ofLinks group = iota
	ofChips
	ofHardware
)

// cause is what one fault does to the model. It is a struct that holds the kind's settings, and what bind has found.
// All that it has to remember during an episode is plain data in its exported fields.
type cause interface {
	// bind checks the target, and gives the fault its carrier. It changes nothing in the lab.
	bind(*Fault, room.Target) error
	// begin puts the cause in place for one episode, and gives the handles that take it away to Fault.keep or Fault.onEnd.
	begin(*Fault)
	// persist holds what bind has found, and checks the exported fields, which a checkpoint holds by their names.
	persist(*state.Archive, *Fault)
	// resume is begin for an episode from a checkpoint. It only takes the handles again: the lab shows the effects already.
	resume(*Fault)
}

// These are what a cause may have besides.
type (
	// ender has more to do at the end of an episode than to give its handles back.
	ender interface{ end(*Fault) }
	// ticker uses the fault's tick.
	ticker interface{ onTick(*Fault) }
	// stager has defaults that are of no use to a trial or a drill, and chooses others. See Set.Stage.
	stager interface {
		stage(r *room.Room, target room.Target, toolHost *room.Host) (settings param.Values, others []room.Target)
	}
)

var (
	portItems        = []chassis.ItemKind{chassis.SocketItem, chassis.PinItem, room.HostItem}
	chipItems        = []chassis.ItemKind{room.HostItem, chassis.ChipItem, chassis.PartItem}
	switchChipItems  = []chassis.ItemKind{chassis.ChipItem, chassis.PartItem}
	chipAndPortItems = append(slices.Clip(chipItems), chassis.SocketItem, chassis.PinItem)
	partItems        = []chassis.ItemKind{chassis.PartItem}
	chassisItems     = []chassis.ItemKind{room.ChassisItem}
)

const (
	aPort         = "a port, or a host for its first port"
	switchChips   = "a switch chip, or a board for all its chips"
	newPartRepair = "replace the part"
)

var kinds []Kind

// define adds a kind whose cause is a C. settings ties the kind's own settings to a new cause, and is nil if it has none.
func define[C any, P interface {
	*C
	cause
}](kind Kind, settings func(P) []param.Setting) Kind {
	kind.newCause = func() (cause, []param.Setting) {
		c := P(new(C))
		if settings == nil {
			return c, nil
		}
		return c, settings(c)
	}
	_, own := kind.newCause()
	kind.Params = param.Describe(slices.Concat(own, new(timing).settings()))
	kinds = append(kinds, kind)
	slices.SortStableFunc(kinds, func(a, b Kind) int { return cmp.Compare(a.group, b.group) })
	return kind
}

func Kinds() []Kind { return slices.Clone(kinds) }

func KindNamed(name string) (Kind, error) {
	var names []string
	for _, kind := range kinds {
		if strings.EqualFold(kind.Name, name) {
			return kind, nil
		}
		names = append(names, kind.Name)
	}
	return Kind{}, suggest.Unknown("kind of fault", name, slices.Values(names))
}
