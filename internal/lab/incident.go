package lab

import "github.com/isrsim/isrsim/internal/lab/fault"

// Incident is a kind of fault at one target, with the actions that cause it and repair it.
type Incident struct {
	Cause  AddFault
	Remedy fault.Remedy
	// Repair is done in order. The lab has to settle after each action.
	Repair []Action
	// Also has the further things that it involves, such as the node whose GUID is copied.
	Also []Target
	// Finding is a sentence for a debrief, if the kind has a lesson.
	Finding string
}

// Stage works out an incident, and changes nothing. It refuses a target that cannot take the kind.
// toolHost is where the tools run, or nil. The incident involves it only if it is the target.
func (l *Lab) Stage(kind fault.Kind, target Target, toolHost *Host) (Incident, error) {
	staging, err := l.Set.Stage(kind, target, toolHost)
	if err != nil {
		return Incident{}, err
	}
	return Incident{
		Cause:  AddFault{Kind: kind.Name, Target: target.Name, Params: staging.Settings},
		Remedy: staging.Remedy, Repair: repairOf(staging), Also: staging.Others, Finding: findingOf(kind, staging),
	}, nil
}

func repairOf(staging fault.Staging) []Action {
	carrier := staging.Carrier
	switch staging.Remedy {
	case fault.NewCable:
		return []Action{Replace{carrier.Name}}
	case fault.NewPart:
		return append(release(staging), Replace{carrier.Name})
	case fault.Cleaning:
		return []Action{Clean{carrier.Name}}
	case fault.Restart:
		if carrier.Host != nil {
			return []Action{Power{PowerCycle, carrier.Name}}
		}
		if carrier.Slot == nil || carrier.Slot.Spec().Fixed {
			return []Action{Power{PowerCycle, carrier.Chassis.Name()}}
		}
		return append(release(staging), Pull{carrier.Name}, Insert{Target: carrier.Name})
	default:
		return nil
	}
}

// release presses the latch of a board that has one and still runs.
func release(staging fault.Staging) []Action {
	if staging.Carrier.Slot == nil || staging.Darkens {
		return nil
	}
	for _, item := range staging.Carrier.Slot.Items() {
		if item.Button == "latch" {
			return []Action{Press{Target: item.Name}}
		}
	}
	return nil
}

func findingOf(kind fault.Kind, staging fault.Staging) string {
	if kind.Lesson.Finding == "" {
		return ""
	}
	sentence := staging.Carrier.Name + " " + kind.Lesson.Finding
	switch {
	case staging.Remedy == fault.NewCable:
		sentence = "The cable at " + sentence
	case staging.Remedy == fault.NewPart && staging.Carrier.Host != nil:
		sentence = "The adapter of " + sentence
	}
	for _, other := range staging.Others {
		sentence += " " + other.Name
	}
	return sentence + "."
}
