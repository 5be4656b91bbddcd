package voltaire

import (
	"cmp"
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
	Choices: func(sw *chassis.Chassis) []string {
		entries, _ := sw.Files().List()
		return cli.Each(entries, func(entry flash.Entry) string { return entry.Name })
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

var ftpMode = submode("config-ftp", configMode)

func ftpCommands() []cli.Command {
	server, user, password := cli.AddressParam("address", "The FTP server's address"), cli.Phrase("name", "The user's name", 64), cli.SecretPhrase("password", "The user's password", cli.Password)
	return []cli.Command{
		{Mode: configMode, Syntax: "ftp", Help: "Configure the FTP server that updates come from", Basis: cli.Assumed, Enters: ftpMode},
		{Mode: ftpMode, Syntax: "ftp show", Help: "Show the FTP settings", Basis: cli.Assumed, Show: showFTP},
		{Mode: topMode, Syntax: "remote show", Help: "Show the server that updates come from", Basis: cli.Known, Show: showFTP},
		{
			Mode: ftpMode, Syntax: "server [<address>]", Params: cli.Params{server}, Help: "Set the FTP server, or with no address do without one", Basis: cli.Assumed,
			Do: cli.Setting(func(c *cli.Call, config *chassis.Config) { config.FTP.Server = server.Of(c) }),
		},
		assumed(setting(ftpMode, "username", "Set the FTP user", user, func(s *settings) *string { return &s.FTP.Username })),
		assumed(setting(ftpMode, "password", "Set the FTP password", password, func(s *settings) *string { return &s.FTP.Password })),
	}
}

func showFTP(c *cli.Call, sw *chassis.Chassis) {
	ftp, list := sw.Config().FTP, c.Table()
	list.Field("protocol", "ftp")
	list.Field("server", orNone(ftp.Server))
	list.Field("username", cmp.Or(ftp.Username, "none"))
	list.Field("password", either(ftp.Password == "", "none", cli.Hidden))
}
