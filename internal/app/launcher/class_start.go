package launcher

import (
	"cmp"
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/internal/app/class"
	"github.com/isrsim/isrsim/internal/control/subcommand"
	"github.com/isrsim/isrsim/internal/sim/loop"
)

// classFlags are those of class start.
type classFlags struct {
	settings class.Settings
	seats    int
	columns  []string
	listen   string
	detach   bool
}

func (e *env) classStartCommand() *cobra.Command {
	var f classFlags
	cmd := &cobra.Command{
		Use: "start [ROSTER]", Short: "Start a class in the folder, or go on with the one there",
		Long: "Start a lab for each name in ROSTER, which has one name on each line or is CSV with a column headed name. Without ROSTER and --seats, " +
			"the class in the folder goes on where it stopped. Flags are remembered, and links and SSH ports stay the same.",
		Example: "  isrsim class start --dir monday trainees.csv --detach\n  isrsim class start --dir monday --seats 12 --listen 0.0.0.0 --tls-cert cert.pem --tls-key key.pem",
		RunE: func(cmd *cobra.Command, args []string) error {
			if e.Nested {
				return errors.New("start a class from a shell, in a folder of its own")
			}
			if cmd.Flags().Changed("seats") && (len(args) > 0 || f.seats < 1 || f.seats > class.MaxSeats) {
				return subcommand.Usagef("give either a roster or --seats, from 1 to %d", class.MaxSeats)
			}
			options, err := f.parse()
			if err != nil {
				return err
			}
			return e.runClass(cmd, options, subcommand.Optional(args, 0), &f)
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&f.seats, "seats", 0, "the `number` of seats, named seat1 and so on, in place of a roster")
	flags.StringSliceVar(&f.columns, "name-columns", nil, "the roster's `columns` that make up a name, by heading or, if it has none, by number")
	flags.BoolVar(&f.detach, "detach", false, "run in the background; return when every seat is up")
	addLibraryFlag(cmd, (*string)(&f.settings.Exercises))
	flags.StringVar(&f.settings.Lab, "lab", "", "the preset or `file` that a seat has before its first exercise (default: as for up)")
	flags.StringVar(&f.settings.Clock, "clock", "", "`pacing`: real (the default), manual or a factor such as 60x")
	flags.StringVar(&f.listen, "listen", "", "the IP `address` of the page and SSH (default 127.0.0.1); beyond loopback it needs --tls-cert")
	flags.StringVar(&f.settings.Host, "host", "", "the `name` in the links (default: from the certificate, or the address)")
	flags.Uint16Var(&f.settings.WebPort, "web-port", 0, "the `port` of all pages (default: the first free one from 8280)")
	flags.Uint16Var(&f.settings.SSHPort, "ssh-port", 0, "the `port` from which the seats' SSH ports count on (default 2201)")
	flags.StringVar(&f.settings.Certificate, "tls-cert", "", "serve HTTPS with the certificate in this PEM `file`")
	flags.StringVar(&f.settings.Key, "tls-key", "", "the PEM `file` with its private key")
	e.CompleteFlag(cmd, "clock", subcommand.ClockNames)
	return cmd
}

func (f *classFlags) parse() (options class.Options, err error) {
	settings := f.settings
	if _, err := loop.ParsePace(cmp.Or(settings.Clock, "real")); err != nil {
		return options, subcommand.UsageError{Err: err}
	}
	if (settings.Certificate == "") != (settings.Key == "") {
		return options, subcommand.Usagef("--tls-cert and --tls-key go together")
	}
	if f.listen != "" {
		settings.Listen, err = parseListen(f.listen)
		if err != nil {
			return options, err
		}
	}
	// The class remembers them, and may next be started from another folder.
	paths := []*string{(*string)(&settings.Exercises), &settings.Certificate, &settings.Key}
	if strings.ContainsAny(settings.Lab, "./") {
		paths = append(paths, &settings.Lab)
	}
	for _, path := range paths {
		if *path == "" {
			continue
		}
		*path, err = filepath.Abs(*path)
		if err != nil {
			return options, err
		}
	}
	return class.Options{Settings: settings, Names: class.Numbered(f.seats)}, nil
}

func (e *env) runClass(cmd *cobra.Command, options class.Options, roster string, f *classFlags) (err error) {
	parent := waitingParent()
	if f.detach && parent == nil {
		if err := e.detach(); err != nil {
			return err
		}
		return e.reportRoster()
	}
	options.Dir, err = e.Folder()
	if err != nil {
		return err
	}
	if roster != "" {
		options.Names, err = class.ReadRoster(roster, f.columns)
		if err != nil {
			return err
		}
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGHUP)
	defer stop()
	progress := showStages(e.Err, time.Second, "starting", "reading the class")
	options.Progress = progress.tell
	running, err := class.Start(ctx, options)
	progress.stop()
	if err != nil {
		return err
	}
	defer running.Close()
	if parent != nil {
		err = leaveParent(parent, options.Dir)
	} else {
		err = e.reportRoster()
		e.say("Ctrl-C stops the class; `isrsim class start` then goes on with it.")
	}
	if err == nil {
		running.Wait()
	}
	return err
}
