package subcommand

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/isrsim/isrsim/cli"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab"
)

const (
	// detachKey is Ctrl-], as in telnet.
	detachKey = 0x1d
	// keyWaitMillis is how soon the keyboard is let go once the console has closed.
	keyWaitMillis = 50
)

func (e *Env) cliCommand() *cobra.Command {
	var user string
	command := &cobra.Command{
		Use: "cli [CHASSIS [LINE...]]", Short: "Attach to a switch's console, or run lines of its CLI",
		Long: "In a terminal, attach to a switch's console and log in; Ctrl-] or logging out detaches. With lines, given as " +
			"arguments or piped in, run them in privileged mode without a password, and stop at the first that fails. " +
			"A command's question is answered by the next line.",
		Example:           "  isrsim cli sw1\n  isrsim cli sw1 'port show line3' 'alarms show'\n  isrsim cli sw1 < commissioning.txt",
		ValidArgsFunction: Arguments(e.completeNames(lab.ChassisItem)),
		RunE: func(cmd *cobra.Command, args []string) error {
			request := api.CLIRequest{Chassis: Optional(args, 0), User: user, Lines: []string{}}
			for _, line := range args[min(1, len(args)):] {
				request.Lines = append(request.Lines, cli.SplitCommands(line)...)
			}
			if len(args) > 1 {
				return e.runCLI(cmd, request)
			}
			if keyboard, isFile := e.In.(*os.File); isFile && ForegroundTerminal(keyboard) {
				if user != "" || e.JSON {
					return Usagef("--user and --json go with lines to run; the console asks for a login")
				}
				return e.attach(cmd.Context(), request.Chassis, int(keyboard.Fd()))
			}
			piped, err := io.ReadAll(io.LimitReader(e.In, api.MaxRequestBytes))
			if err != nil {
				return err
			}
			if len(piped) == api.MaxRequestBytes {
				return Usagef("the input is %d KiB or more; nothing was run. Send it in parts", api.MaxRequestBytes>>10)
			}
			// Lines of settings are often saved from a terminal's log, a mail or a web page.
			decoded, err := text.Decode(piped)
			if err != nil {
				return err
			}
			for line := range strings.Lines(text.WithoutFences(text.WithoutColours(decoded))) {
				request.Lines = append(request.Lines, text.WithPlainSpacesBetweenWords(strings.TrimSuffix(line, "\n")))
			}
			return e.runCLI(cmd, request)
		},
	}
	command.Flags().StringVar(&user, "user", "", "the `account` that runs the lines (default enable, or Administrator on an enclosure)")
	return command
}

func (e *Env) runCLI(cmd *cobra.Command, request api.CLIRequest) error {
	if !e.JSON {
		request.Width = e.width()
	}
	result, err := await(cmd, e, api.RunCLI, request)
	if err != nil {
		return err
	}
	return presentPartial(e, result, result.Error, func(result api.CLIResult) {
		fmt.Fprint(e.Out, strings.TrimSuffix(result.Output, "Error: "+result.Error+"\n"))
	})
}

func (e *Env) attach(ctx context.Context, chassis string, keyboard int) error {
	client, err := e.client()
	if err != nil {
		return err
	}
	line, err := client.Console(ctx, chassis)
	if err != nil {
		return err
	}
	fmt.Fprintln(e.Out, "Attached to the console; Ctrl-] detaches. It is silent while no management card runs.")
	cooked, err := term.MakeRaw(keyboard)
	if err != nil {
		return errors.Join(err, line.Close())
	}
	ended, end := context.WithCancel(context.Background())
	go func() {
		defer end()
		_, _ = io.Copy(e.Out, line) // however it ends, the console is gone
	}()
	forwardKeys(ended, keyboard, line)
	line.Close()
	<-ended.Done()
	defer fmt.Fprintln(e.Out, "\nDetached.")
	return term.Restore(keyboard, cooked)
}

// forwardKeys never waits in a read, which would take a key from the lab console afterwards.
func forwardKeys(ctx context.Context, keyboard int, to io.Writer) {
	buffer := make([]byte, 1024)
	for ctx.Err() == nil {
		var readable unix.FdSet
		readable.Set(keyboard)
		timeout := unix.NsecToTimeval(keyWaitMillis * 1e6)
		// Not poll, which macOS does not offer for terminals.
		if ready, err := unix.Select(keyboard+1, &readable, nil, nil, &timeout); ready == 0 || errors.Is(err, unix.EINTR) {
			continue
		}
		n, _ := unix.Read(keyboard, buffer)
		if n <= 0 {
			return
		}
		keys, _, detach := bytes.Cut(buffer[:n], []byte{detachKey})
		if columns, rows, err := term.GetSize(keyboard); err == nil && bytes.ContainsRune(keys, '\r') {
			keys = append(fmt.Appendf(nil, "\x1b[8;%d;%dt", rows, columns), keys...) // so that tables fit the window as it is now
		}
		if _, err := to.Write(keys); err != nil || detach {
			return
		}
	}
}
