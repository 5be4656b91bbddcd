package voltaire

import (
	"cmp"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/cli"
)

var ftpMode = submode("config-ftp", configMode)

func ftpCommands() []cli.Command {
	server, user, password := cli.AddressParam("address", "The FTP server's address"), cli.Phrase("name", "The user's name", 64), cli.SecretPhrase("password", "The user's password", cli.Password)
	return []cli.Command{
		{Mode: configMode, Syntax: "ftp", Help: "Configure the FTP server that updates come from", Basis: cli.Assumed, Enters: ftpMode},
		{Mode: ftpMode, Syntax: "ftp show", Help: "Show the FTP settings", Basis: cli.Assumed, Do: showFTP},
		{Mode: topMode, Syntax: "remote show", Help: "Show the server that updates come from", Basis: cli.Known, Do: showFTP},
		{
			Mode: ftpMode, Syntax: "server [<address>]", Params: cli.Params{server}, Help: "Set the FTP server, or with no address do without one", Basis: cli.Assumed,
			Do: cli.Setting(func(c *cli.Call, config *chassis.Config) { config.FTP.Server = server.Of(c) }),
		},
		{
			Mode: ftpMode, Syntax: "username <name>", Params: cli.Params{user}, Help: "Set the FTP user", Basis: cli.Assumed,
			Do: cli.Setting(func(c *cli.Call, config *chassis.Config) { config.FTP.Username = user.Of(c) }),
		},
		{
			Mode: ftpMode, Syntax: "password <password>", Params: cli.Params{password}, Help: "Set the FTP password", Basis: cli.Assumed,
			Do: cli.Setting(func(c *cli.Call, config *chassis.Config) { config.FTP.Password = password.Of(c) }),
		},
	}
}

func showFTP(c *cli.Call, sw *chassis.Chassis) error {
	ftp, list := sw.Config().FTP, c.Table()
	list.Field("protocol", "ftp")
	list.Field("server", orNone(ftp.Server))
	list.Field("username", cmp.Or(ftp.Username, "none"))
	list.Field("password", either(ftp.Password == "", "none", "(hidden)"))
	return nil
}
