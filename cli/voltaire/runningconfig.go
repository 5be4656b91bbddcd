package voltaire

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/firmware/card"
	"github.com/isrsim/isrsim/internal/flash/redact"
)

var draft = cli.DraftLines{Begin: card.Voltaire.CommandsMark, Commit: "running-config commit", Abort: "running-config abort"}

func runningConfigCommands() []cli.Command {
	inConfig := []*cli.Mode{configMode}
	return []cli.Command{
		{Mode: privilegedMode, Also: inConfig, Syntax: "running-config show", Help: "Show every setting, without passwords and keys", Do: func(c *cli.Call, sw *chassis.Chassis) error {
			data, err := json.Marshal(cli.WithoutSecrets(sw.Config()))
			listSettings(c.Table(), "", data)
			return err
		}},
		{
			Mode: privilegedMode, Also: inConfig, Syntax: "running-config show commands [secrets]", Show: showAsCommands,
			Flags: map[string]string{"secrets": "With password hashes, keys and passphrases, for another switch"},
			Help:  "Show the settings as commands that can be pasted or imported",
		},
		{Mode: privilegedMode, Also: inConfig, Syntax: "running-config export <file>", Params: cli.Params{fileParam}, Help: "Write every setting, with its secrets, to the file area", Do: exportConfig, Drafting: cli.Forbidden},
		{
			Mode: privilegedMode, Also: inConfig, Syntax: "running-config import <file>", Params: cli.Params{fileParam},
			Help: "Replace every setting by those of an export, or of a file of commands", Run: cli.Asking(readImport), Do: applySettings, Repeat: repeatSettings,
		},
		{
			Mode: privilegedMode, Also: inConfig, Syntax: "factory-default", Help: "Go back to the factory settings, and restart the management",
			Run: cli.Question{Warning: "Every setting and account returns to its factory value, and all logins end. Files, software and the event log stay."}.Ask,
			Do:  cli.RestoreFactory("Factory settings are restored. Restarting the management."),
		},
		{
			Mode: privilegedMode, Also: inConfig, Syntax: draft.Begin, Drafting: cli.Allowed, Do: cli.BeginDraft,
			Help: "Start a draft from the factory settings; the settings that follow go into it",
		},
		{
			Mode: privilegedMode, Also: inConfig, Syntax: draft.Commit, Drafting: cli.Allowed, Help: "Replace every setting by those of the draft",
			Run: func(c *cli.Call) error { return c.OnModel(func(*chassis.Chassis) error { return c.TakeDraft() }) },
			Do:  applySettings, Repeat: repeatSettings,
		},
		{Mode: privilegedMode, Also: inConfig, Syntax: draft.Abort, Drafting: cli.Allowed, Help: "Drop the draft", Do: cli.DropDraft},
	}
}

func showAsCommands(c *cli.Call, sw *chassis.Chassis) {
	config := sw.Config()
	if !c.Flag("secrets") {
		config = cli.WithoutSecrets(config)
	}
	c.Lines(strings.Join(asCommands(config, sw.FactoryConfig()), "\n"))
}

// listSettings prints one line for each value in a piece of JSON.
func listSettings(list *cli.Table, name string, value json.RawMessage) {
	var group map[string]json.RawMessage
	var items []json.RawMessage
	var number uint64
	last := name[strings.LastIndex(name, ".")+1:]
	switch {
	case slices.Contains([]string{"", "null", `""`, "[]", "{}"}, string(value)):
		list.Field(name, "none")
	case string(value) == decimal(cli.HiddenKey):
		list.Field(name, cli.Hidden)
	case string(value) == "0" && strings.HasSuffix(last, "_key"):
		list.Field(name, "none")
	case (last == "pkey" || last == "subnet_prefix") && json.Unmarshal(value, &number) == nil:
		list.Field(name, fmt.Sprintf("%#04x", number))
	case value[0] == '{' && json.Unmarshal(value, &group) == nil:
		for _, key := range slices.Sorted(maps.Keys(group)) {
			listSettings(list, strings.TrimPrefix(name+"."+key, "."), group[key])
		}
	case value[0] == '[' && json.Unmarshal(value, &items) == nil:
		for index, item := range items {
			listSettings(list, name+"."+strconv.Itoa(index+1), item)
		}
	default:
		shown := string(value)
		_ = json.Unmarshal(value, &shown) // a number or a truth value stays as it is written
		list.Field(name, shown)
	}
}

func exportConfig(c *cli.Call, sw *chassis.Chassis) error {
	data, err := sw.ExportConfig()
	if err != nil {
		return err
	}
	return c.RecordUnless(sw.Files().Write(fileParam.Of(c), data))
}

func readImport(c *cli.Call, sw *chassis.Chassis) (cli.Question, error) {
	data, err := sw.Fetch(fileParam.Of(c))
	if err != nil {
		return cli.Question{}, err
	}
	var imported chassis.Config
	if file, _ := text.OfFile(data); strings.HasPrefix(strings.TrimSpace(file), "{") || !strings.Contains(file, draft.Begin) {
		imported, err = sw.ParseExport(data)
	} else {
		imported, err = c.ReadCommands(file)
	}
	if err != nil {
		return cli.Question{}, fmt.Errorf("%s was not imported: %w", fileParam.Of(c), err)
	}
	return cli.Question{Warning: "Every setting and account is replaced."}, c.ChooseSettings(imported)
}

func applySettings(c *cli.Call, _ *chassis.Chassis) error {
	var config chassis.Config
	if err := json.Unmarshal(c.Settings, &config); err != nil {
		return err
	}
	return c.Set(func(inForce *chassis.Config) { *inForce = config })
}

func repeatSettings(c *cli.Call, sw *chassis.Chassis) []string {
	var config chassis.Config
	public, _ := redact.File(c.Settings)
	_ = json.Unmarshal(public, &config) // applySettings reports what cannot be read
	return asCommands(config, sw.FactoryConfig())
}
