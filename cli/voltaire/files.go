package voltaire

import (
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
	"github.com/isrsim/isrsim/internal/flash/redact"
)

var fileParam = &cli.Param[string]{
	Name: "file", Help: "A file's name",
	Parse: func(_ *chassis.Chassis, word string) (string, error) {
		name := strings.TrimPrefix(word, "/")
		return name, flash.CheckName(name)
	},
	Choices: func(sw *chassis.Chassis) (names []string) {
		entries, _ := sw.Files().List()
		for _, entry := range entries {
			names = append(names, entry.Name)
		}
		return names
	},
}

func fileCommands() []cli.Command {
	return []cli.Command{
		{Mode: privilegedMode, Syntax: "file show", Help: "List the file area, which SFTP and scp reach", Run: showFiles},
		{Mode: privilegedMode, Syntax: "file delete <file>", Params: cli.Params{fileParam}, Help: "Delete a file", Do: func(c *cli.Call, sw *chassis.Chassis) error {
			return c.RecordUnless(sw.Files().Remove(fileParam.Of(c)))
		}},
	}
}

func showFiles(c *cli.Call) error {
	area := c.Chassis().Files()
	entries, err := area.List()
	if err != nil {
		return err
	}
	rows, free := c.Table("Name", "Bytes", "Content"), int64(flash.MaxAreaBytes)
	for _, entry := range entries {
		content := "no valid image"
		if data, err := area.Read(entry.Name); err != nil {
			content = "cannot be read: " + err.Error()
		} else if image, err := fwimage.Parse(data); err == nil {
			content = image.String()
		} else if redact.HoldsSecrets(data) {
			content = "exported settings"
		}
		rows.Row(entry.Name, decimal(entry.Bytes), content)
		free -= entry.Bytes
	}
	rows.OrElse("No files.")
	c.Linef("%d bytes free", free)
	return nil
}

// fetch reads the command's file, outside the model's goroutine.
func fetch(c *cli.Call) ([]byte, error) {
	var read func(string) ([]byte, error)
	if err := c.OnModel(func(sw *chassis.Chassis) error {
		read = sw.Fetcher()
		return nil
	}); err != nil {
		return nil, err
	}
	return read(fileParam.Of(c))
}
