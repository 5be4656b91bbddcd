// Package class runs a lab for each trainee, each in a process of its own, behind one front door.
package class

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"strconv"

	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// Settings are what a class is started with. Those that are left zero stay as they were.
type Settings struct {
	// Lab is what a seat has before its first exercise, and what drills are set on.
	Lab       string           `json:"lab,omitempty"`
	Clock     string           `json:"clock,omitempty"`
	Exercises scenario.Library `json:"exercises,omitempty"`
	Listen    netip.Addr       `json:"listen,omitzero"`
	// Host is the name in the links.
	Host    string `json:"host,omitempty"`
	WebPort uint16 `json:"web_port,omitempty"`
	// SSHPort is the first seat's.
	SSHPort     uint16 `json:"ssh_port,omitempty"`
	Certificate string `json:"certificate,omitempty"`
	Key         string `json:"key,omitempty"`
}

func (s Settings) over(old Settings) Settings {
	if s.Listen.IsValid() && s.Listen != old.Listen || s.Certificate != "" && s.Certificate != old.Certificate {
		old.Host = "" // it was chosen for those
	}
	return Settings{
		cmp.Or(s.Lab, old.Lab), cmp.Or(s.Clock, old.Clock, "real"), cmp.Or(s.Exercises, old.Exercises),
		cmp.Or(s.Listen, old.Listen, netip.AddrFrom4([4]byte{127, 0, 0, 1})), cmp.Or(s.Host, old.Host),
		cmp.Or(s.WebPort, old.WebPort), cmp.Or(s.SSHPort, old.SSHPort), cmp.Or(s.Certificate, old.Certificate), cmp.Or(s.Key, old.Key),
	}
}

// Plan is all that a class keeps in its folder beside its seats' labs, so that every link and port outlasts it.
type Plan struct {
	Settings
	// Token is the instructor's.
	Token  string  `json:"token"`
	Places []Place `json:"seats"`

	dir labdir.Dir
}

// Place is one trainee's seat. Its number is its place in the list, and never changes.
type Place struct {
	Number  int    `json:"number"`
	Name    string `json:"name"`
	Token   string `json:"token"`
	SSHPort uint16 `json:"ssh_port"`
	// SSHPrefix goes before the switch's password, which is public.
	SSHPrefix string `json:"ssh_prefix"`
	// Left marks a name that the roster no longer has. Its results stay.
	Left bool `json:"left,omitempty"`
}

const sshPrefixLength = 10

func planFile(dir labdir.Dir) *flash.File {
	return &flash.File{Store: flash.Folder(dir), Name: "class.json", Format: flash.Format{Name: "isrsim-class", Version: 1}}
}

func loadPlan(dir labdir.Dir) (*Plan, error) {
	plan, err := flash.Load(planFile(dir), Plan{})
	plan.dir = dir
	return &plan, err
}

// ReadPlan returns the class in a folder, whether or not it runs.
func ReadPlan(dir labdir.Dir) (*Plan, error) {
	plan, err := loadPlan(dir)
	if err == nil && len(plan.Places) == 0 {
		err = fmt.Errorf("there is no class in %s; start one with `isrsim class start ROSTER` or `isrsim class start --seats N`", dir)
	}
	return plan, err
}

// Numbered returns the names of a class without a roster.
func Numbered(seats int) (names []string) {
	for number := 1; number <= seats; number++ {
		names = append(names, "seat"+strconv.Itoa(number))
	}
	return names
}

func (p *Plan) folderOf(place Place) labdir.Dir {
	return labdir.Dir(p.dir.Path("seats", strconv.Itoa(place.Number)))
}

// Roster has the ways into a class.
type Roster struct {
	Instructor string  `json:"instructor"`
	Seats      []Entry `json:"seats"`
}

// Entry has the ways into a seat.
type Entry struct {
	Name      string `json:"name"`
	Web       string `json:"web"`
	API       string `json:"api"`
	Token     string `json:"token"`
	SSH       string `json:"ssh"`
	SSHPrefix string `json:"ssh_password_prefix"`
}

func (p *Plan) address(port uint16) string { return net.JoinHostPort(p.Host, strconv.Itoa(int(port))) }

func (p *Plan) site() string {
	if p.Certificate != "" {
		return "https://" + p.address(p.WebPort)
	}
	return "http://" + p.address(p.WebPort)
}

func (p Place) path() string { return "/seats/" + strconv.Itoa(p.Number) }

func (p *Plan) entry(place Place) Entry {
	api := p.site() + place.path()
	return Entry{Name: place.Name, Web: api + "/?token=" + place.Token, API: api, Token: place.Token, SSH: p.address(place.SSHPort), SSHPrefix: place.SSHPrefix}
}

// Roster returns the links of the instructor and of every seat.
func (p *Plan) Roster() Roster {
	roster := Roster{Instructor: p.site() + "/?token=" + p.Token, Seats: []Entry{}}
	for _, place := range p.Places {
		if !place.Left {
			roster.Seats = append(roster.Seats, p.entry(place))
		}
	}
	return roster
}
