package subcommand

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/boards"
	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/hwprofiles"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab"
)

func (e *Env) showCommand() *cobra.Command {
	return &cobra.Command{
		Use: "show [CHASSIS]", Short: "Draw a chassis with its parts, LEDs and ports",
		ValidArgsFunction: Arguments(e.completeNames(lab.ChassisItem)),
		RunE: func(cmd *cobra.Command, args []string) error {
			p := painter(isTerminal(e.Out) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
			return Report(cmd, e, api.Chassis, api.ChassisRequest{Chassis: Optional(args, 0)}, func(views api.ChassisViews) {
				showEach(e, func(view api.ChassisView) { fmt.Fprint(e.Out, p.chassis(view)) }, views.ChassisView, views.Others)
			})
		},
	}
}

// painter draws in colour or without. Shapes carry the meaning either way.
type painter bool

// ink is an ANSI colour code.
type ink string

const (
	dim ink = "2"
	red ink = "31"

	portsInGroup = 6
)

var ledInks = map[hwprofiles.Color]ink{hwprofiles.Green: "32", hwprofiles.Amber: "33", hwprofiles.Yellow: "93", hwprofiles.Blue: "94"}

func (p painter) paint(colour ink, shape string) string {
	if !p || colour == "" {
		return shape
	}
	return "\x1b[" + string(colour) + "m" + shape + "\x1b[0m"
}

func (p painter) chassis(view api.ChassisView) string {
	var drawing strings.Builder
	fmt.Fprintf(&drawing, "┌─ %s: %s\n", text.Printable(view.Name), text.Printable(view.Title))
	names, nameWidth, modelWidth, conditionWidth := []string{}, 0, 0, 0
	for _, slot := range view.Slots {
		name := text.Printable(cmp.Or(strings.TrimPrefix(strings.TrimPrefix(slot.Name, view.Name), "/"), "base"))
		names = append(names, name)
		nameWidth, modelWidth, conditionWidth = max(nameWidth, len(name)), max(modelWidth, len(slot.Model)), max(conditionWidth, len(slot.Condition))
	}
	for index, slot := range view.Slots {
		condition := fmt.Sprintf("%-*s", conditionWidth, slot.Condition)
		if slot.Condition != chassis.Condition(boards.Running) {
			condition = p.paint(red, condition)
		}
		line := fmt.Sprintf("│ %-*s %-*s %s", nameWidth, names[index], modelWidth, text.Printable(slot.Model), condition)
		for _, led := range slot.LEDs {
			// The many link LEDs of a fabric board or jack would not fit the line.
			if !led.OfLink {
				line += " " + p.led(led)
			}
		}
		fmt.Fprintln(&drawing, strings.TrimRight(line+p.ports(slot.Ports), " "))
	}
	for _, alarm := range view.Alarms {
		fmt.Fprintln(&drawing, "│", p.paint(red, text.Printable("! "+alarm.Source+": "+alarm.Text)))
	}
	drawing.WriteString("└─ LEDs: ● on  ◐ blinking  ○ off\n   ports: █ Active  ▒ link only  × no link  · no cable\n")
	return drawing.String()
}

func (p painter) led(led api.NamedLED) string {
	label := text.Printable(led.Label)
	switch led.State {
	case boards.Lit:
		return p.paint(ledInks[led.Color], "●"+label)
	case boards.Blink:
		return p.paint(ledInks[led.Color], "◐"+label)
	default:
		return p.paint(dim, "○"+label)
	}
}

func (p painter) ports(ports []api.SocketView) string {
	var row string
	for group := range slices.Chunk(ports, portsInGroup) {
		row += " "
		for _, port := range group {
			switch {
			case port.State == "Active":
				row += p.paint(ledInks[hwprofiles.Amber], "█")
			case port.State != "Down":
				row += p.paint(ledInks[hwprofiles.Green], "▒")
			case port.Plugged:
				row += p.paint(red, "×")
			default:
				row += p.paint(dim, "·")
			}
		}
	}
	return row
}
