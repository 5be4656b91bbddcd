package class

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"net"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/isrsim/isrsim/internal/app"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/base/labdir/labsocket"
	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

const (
	controlSocket  = "class.sock"
	defaultWebPort = 8280
	defaultSSHPort = 2201
	// maxRequests and maxLogins are how many a trainee may have open at once.
	maxRequests = 32
	maxLogins   = 16
	idleTimeout = 2 * time.Minute
)

// Options say which class to run.
type Options struct {
	Dir labdir.Dir
	// Names, unless empty, become the roster.
	Names []string
	Settings
	// Progress is told how far the start has come.
	Progress func(string)
}

// Class is a running class.
type Class struct {
	plan    *Plan
	library scenario.Library
	seats   []*seat

	ctx       context.Context
	stop      context.CancelFunc
	processes sync.WaitGroup
	closers   []io.Closer
	unlock    func()
}

// Start starts the class in a folder, or goes on with the one there. It returns when every seat is up.
func Start(ctx context.Context, options Options) (_ *Class, err error) {
	if isRunning(options.Dir) {
		return nil, fmt.Errorf("a class is already running in %s; stop it with `isrsim class stop`, or choose another folder with --dir", options.Dir)
	}
	c := &Class{}
	c.unlock, err = options.Dir.Lock()
	if err != nil {
		return nil, err
	}
	c.ctx, c.stop = context.WithCancel(ctx)
	if err := c.start(options); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Class) start(options Options) error {
	secure, err := c.makePlan(options)
	if err != nil {
		return err
	}
	plan := c.plan
	site, err := c.listen("the class's page", &plan.WebPort, defaultWebPort)
	if err != nil {
		return err
	}
	logins, err := c.openSeats()
	if err != nil {
		return err
	}
	if err := flash.Save(planFile(plan.dir), plan); err != nil {
		return err
	}
	local, err := labsocket.Listen(plan.dir, controlSocket)
	if err != nil {
		return err
	}
	if secure != nil {
		site = tls.NewListener(site, secure)
	}
	desk := c.desk()
	c.serve(local, desk)
	c.serve(site, c.frontDoor(desk))
	for index, s := range c.seats {
		go s.serveSSH(c.ctx, logins[index])
	}
	// The doors are open already, so that no trainee waits for a slower seat.
	return c.startSeats(options.Progress)
}

// makePlan checks all that can be checked before anything is changed. secure is nil for a class without TLS.
func (c *Class) makePlan(options Options) (secure *tls.Config, err error) {
	read := loadPlan
	if len(options.Names) == 0 {
		read = ReadPlan
	}
	plan, err := read(options.Dir)
	if err != nil {
		return nil, err
	}
	if len(options.Names) > 0 {
		for _, note := range plan.enrol(options.Names) {
			log.Print(note)
		}
	}
	if options.SSHPort != 0 && options.SSHPort != plan.SSHPort {
		for index := range plan.Places {
			plan.Places[index].SSHPort = 0
		}
	}
	c.plan, plan.Settings, plan.Token = plan, options.over(plan.Settings), cmp.Or(plan.Token, rand.Text())
	if _, err := loop.ParsePace(plan.Clock); err != nil {
		return nil, err
	}
	c.library, err = scenario.LibraryOf(string(plan.Exercises), plan.dir)
	if err != nil {
		return nil, err
	}
	if _, err := c.library.List(); err != nil {
		return nil, err
	}
	if err := new(app.Options).UseLab(plan.Lab); err != nil {
		return nil, err
	}
	return plan.secure()
}

// secure reads the certificate, and settles the name in the links.
func (p *Plan) secure() (*tls.Config, error) {
	var names []string
	var config *tls.Config
	if p.Certificate != "" {
		pair, err := tls.LoadX509KeyPair(p.Certificate, p.Key)
		if err != nil {
			return nil, fmt.Errorf("the class's certificate: %w", err)
		}
		config = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
		if pair.Leaf.VerifyHostname(p.Listen.String()) != nil {
			names = slices.DeleteFunc(slices.Clone(pair.Leaf.DNSNames), func(name string) bool { return strings.HasPrefix(name, "*") })
			for _, address := range pair.Leaf.IPAddresses {
				names = append(names, address.String())
			}
		}
	} else if !p.Listen.IsLoopback() {
		return nil, fmt.Errorf("not listening on %s without TLS, since the links hold tokens; give --tls-cert and --tls-key", p.Listen)
	}
	if !p.Listen.IsUnspecified() {
		names = append(names, p.Listen.String())
	}
	machine, _ := os.Hostname()
	p.Host = cmp.Or(p.Host, cmp.Or(names...), machine)
	return config, nil
}

// listen opens a port that has been handed out, or for 0 finds a free one from first on.
func (c *Class) listen(what string, port *uint16, first uint16) (net.Listener, error) {
	for try := cmp.Or(*port, first); ; try++ {
		if *port == 0 && try < math.MaxUint16 && slices.ContainsFunc(c.plan.Places, func(p Place) bool { return p.SSHPort == try }) {
			continue
		}
		listener, err := net.Listen("tcp", netip.AddrPortFrom(c.plan.Listen, try).String())
		if err == nil {
			*port, c.closers = try, append(c.closers, listener)
			return listener, nil
		}
		if *port != 0 || !errors.Is(err, syscall.EADDRINUSE) || try == math.MaxUint16 {
			return nil, fmt.Errorf("%s cannot listen: %w; free the port, or move with --web-port or --ssh-port", what, err)
		}
	}
}

// openSeats returns each seat's SSH listener.
func (c *Class) openSeats() (logins []net.Listener, err error) {
	plan := c.plan
	for index := range plan.Places {
		place := &plan.Places[index]
		if place.Left {
			continue
		}
		listener, err := c.listen("SSH of "+place.Name, &place.SSHPort, cmp.Or(plan.SSHPort, defaultSSHPort))
		if err != nil {
			return nil, err
		}
		entry := plan.entry(*place)
		s := &seat{
			Place: *place, requests: make(chan struct{}, maxRequests),
			orders: orders{Dir: plan.folderOf(*place), Seat: app.Seat{Name: place.Name, Web: entry.Web, SSH: entry.SSH, Lab: plan.Lab}, Clock: plan.Clock, Exercises: c.library},
		}
		s.keys = doorKeys(s.orders.Dir)
		s.transport = &http.Transport{
			DialContext:     func(ctx context.Context, _, _ string) (net.Conn, error) { return s.dial(ctx, webSocket) },
			IdleConnTimeout: idleTimeout,
		}
		logins, c.seats = append(logins, listener), append(c.seats, s)
	}
	return logins, nil
}

func (c *Class) startSeats(progress func(string)) error {
	outcomes := make(chan error, len(c.seats))
	for _, s := range c.seats {
		c.processes.Go(func() { s.supervise(c.ctx, func(err error) { outcomes <- err }) })
	}
	for up := range c.seats {
		progress(fmt.Sprintf("%d of %d seats up", up, len(c.seats)))
		if err := <-outcomes; err != nil {
			return err
		}
	}
	return nil
}

func (c *Class) serve(listener net.Listener, handler http.Handler) {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: headerTimeout, IdleTimeout: idleTimeout,
		BaseContext: func(net.Listener) context.Context { return c.ctx },
		ErrorLog:    log.New(io.Discard, "", 0), // or any stranger could fill the log
	}
	c.closers = append(c.closers, listener, server)
	go func() { _ = server.Serve(listener) }() // ends when the server is closed
}

// Wait returns when the class has been asked to stop. The owner then calls Close.
func (c *Class) Wait() { <-c.ctx.Done() }

// Close ends every seat, and frees the folder.
func (c *Class) Close() {
	c.stop()
	c.processes.Wait()
	for _, closer := range c.closers {
		closer.Close()
	}
	c.unlock()
}
