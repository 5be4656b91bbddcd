package subcommand

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/access/capture"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/base/wake"
	"github.com/isrsim/isrsim/internal/control/api"
	"github.com/isrsim/isrsim/internal/lab"
)

// stopTimeout is how long a lab gets to acknowledge the end of a capture.
const stopTimeout = 10 * time.Second

// CaptureReport is what a capture has written.
type CaptureReport struct {
	File    string `json:"file"`
	Packets uint64 `json:"packets"`
	// Lost counts the packets that are missing because the file or its reader was too slow.
	Lost uint64 `json:"lost"`
}

func (r CaptureReport) String() string {
	said := fmt.Sprintf("%s captured in %s", text.Count(int(r.Packets), "packet"), text.Printable(r.File))
	if r.Lost > 0 {
		said += fmt.Sprintf("; %d lost, because they were not read in time", r.Lost)
	}
	return said
}

func (e *Env) captureCommand() *cobra.Command {
	var scope capture.Scope
	var limit uint64
	command := &cobra.Command{
		Use: "capture FILE|-", Short: "Write management packets as pcap, for Wireshark",
		Long: "Write management packets as pcap until Ctrl-C: each packet of the lab once, or those of a host or a link. " +
			"With - the packets go to standard output, and the report to standard error.",
		Example: "  isrsim capture sweep.pcap\n  isrsim capture - --host h7 | wireshark -k -i -\n  isrsim capture link.pcap --port sw1/line3/7 --count 100",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, release := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGHUP)
			defer release()
			context.AfterFunc(ctx, release) // a second Ctrl-C does not wait for a stalled reader
			file, err := e.openCapture(ctx, args[0], scope)
			if err != nil {
				return err
			}
			file.limit = limit
			fmt.Fprintf(e.Err, "capturing to %s; Ctrl-C stops\n", text.Printable(file.report.File))
			if err := file.fill(ctx); err != nil {
				return err
			}
			reporter := *e
			if args[0] == "-" {
				reporter.Out = e.Err
			}
			return Present(&reporter, file.report, func(report CaptureReport) { fmt.Fprintln(reporter.Out, report) })
		},
	}
	command.Flags().StringVar(&scope.Host, "host", "", "only what this `host` sends and receives")
	command.Flags().StringVar(&scope.Port, "port", "", "only what crosses the link of this `port`")
	command.Flags().Uint64VarP(&limit, "count", "c", 0, "stop after this `number` of packets")
	e.CompleteFlag(command, "host", e.completeNames(lab.HostItem))
	e.CompleteFlag(command, "port", e.completeNames(chassis.SocketItem))
	return command
}

// captureFile is a capture on its way into a file.
type captureFile struct {
	client api.Client
	scope  capture.Scope
	stream *api.CaptureStream
	out    *bufio.Writer
	close  func() error
	// notes takes what the user has to know while the capture runs.
	notes io.Writer
	// limit, unless 0, is the number of packets to stop at.
	limit  uint64
	report CaptureReport
}

// openCapture puts the tap in place. It opens the file only then, so that a refusal leaves an earlier capture as it is.
func (e *Env) openCapture(ctx context.Context, path string, scope capture.Scope) (_ *captureFile, err error) {
	if err := scope.Check(); err != nil {
		return nil, UsageError{err}
	}
	if err := e.checkDestination(path); err != nil {
		return nil, err
	}
	if path == "-" && (e.Nested || isTerminal(e.Out)) {
		return nil, Usagef("pcap is not text; name a file, or pipe it into wireshark -k -i - or tshark -r -")
	}
	f := &captureFile{scope: scope, notes: e.Err, report: CaptureReport{File: path}}
	f.client, err = e.client()
	if err != nil {
		return nil, err
	}
	// The stream outlasts ctx by the packets that were taken before it ended.
	f.stream, err = f.client.Capture(context.WithoutCancel(ctx), scope)
	if err != nil {
		return nil, err
	}
	if path == "-" {
		f.out, f.close, f.report.File = bufio.NewWriter(e.Out), func() error { return nil }, "standard output"
		return f, nil
	}
	file, err := createPrivate(ctx, path)
	if err != nil {
		f.stream.Close()
		return nil, err
	}
	f.out, f.close = bufio.NewWriterSize(file, 64<<10), file.Close
	return f, nil
}

// createPrivate makes a file for its owner only, since packets carry M_Keys. It waits for the reader of a named pipe until ctx ends.
func createPrivate(ctx context.Context, path string) (*os.File, error) {
	for {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|syscall.O_NONBLOCK, 0o600)
		info, _ := os.Stat(path)
		if err == nil && info != nil && info.Mode().IsRegular() {
			_ = file.Chmod(0o600) // for one that was there already; some file systems have no modes
		}
		if !errors.Is(err, syscall.ENXIO) || info == nil || info.Mode().Type() != os.ModeNamedPipe {
			return file, err
		}
		if !wake.After(ctx, 50*time.Millisecond) {
			return nil, fmt.Errorf("nothing has opened the pipe %s for reading", path)
		}
	}
}

// fill writes the file until ctx or the lab ends, and closes it. After a rewind it taps the lab anew.
func (f *captureFile) fill(ctx context.Context) (err error) {
	defer func() {
		err = cmp.Or(err, f.out.Flush(), f.close())
		if errors.Is(err, syscall.EPIPE) {
			err = nil // the reader has seen enough
		} else if err != nil {
			err = fmt.Errorf("the capture ends after %s: %w", text.Count(int(f.report.Packets), "packet"), err)
		}
	}()
	_, _ = f.out.Write(capture.AppendHeader(nil)) // a failure shows in Flush
	for {
		if err := f.copyStream(ctx); err != nil || ctx.Err() != nil || f.full() {
			return err
		}
		f.stream, err = f.client.Capture(context.WithoutCancel(ctx), f.scope)
		if err != nil {
			if refusal, refused := errors.AsType[*api.Error](err); refused && refusal.Status != http.StatusServiceUnavailable {
				return fmt.Errorf("the lab was rewound, and now %w", err)
			}
			fmt.Fprintln(f.notes, "the lab has stopped, so the capture ends here")
			return nil
		}
		if f.scope.NewPrograms {
			// The program has opened its ports again by now, and cannot be told from the others.
			fmt.Fprintln(f.notes, "the lab was rewound, so the capture ends here")
			return f.stream.Close()
		}
		fmt.Fprintf(f.notes, "the lab was rewound after packet %d; the capture goes on, and its times step back\n", f.report.Packets)
	}
}

func (f *captureFile) full() bool { return f.limit != 0 && f.report.Packets >= f.limit }

// copyStream copies whole records only, so that the file is sound however the stream ends. Its error is the file's.
func (f *captureFile) copyStream(ctx context.Context) error {
	stream := f.stream
	defer stream.Close()
	defer context.AfterFunc(ctx, func() {
		asking, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
		defer cancel()
		// A lab that refuses is ending the stream by itself.
		if err := stream.Stop(asking); err != nil {
			if _, refused := errors.AsType[*api.Error](err); !refused {
				stream.Close()
			}
		}
	})()
	in, record, lost := bufio.NewReaderSize(stream, 64<<10), []byte(nil), uint64(0)
	defer func() { f.report.Lost += max(lost, stream.Lost()) }()
	_, ended := in.Discard(capture.HeaderSize)
	for ended == nil && !f.full() {
		if in.Buffered() < capture.RecordSize {
			if err := f.out.Flush(); err != nil {
				return err
			}
		}
		record, ended = capture.ReadRecord(in, record)
		if ended != nil {
			break
		}
		if lost == 0 && capture.LostBefore(record) > 0 {
			fmt.Fprintln(f.notes, "packets are being lost, because they are not read in time")
		}
		lost += capture.LostBefore(record)
		if _, err := f.out.Write(record); err != nil {
			return err
		}
		f.report.Packets++
	}
	return nil
}
