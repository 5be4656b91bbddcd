package app

import (
	"errors"
	"log"
	"net/netip"
	"os"
	"path/filepath"

	"github.com/isrsim/isrsim/chassis"
)

// importedMark names a file that is there while a lab's flash comes from somebody else's recording.
// Its settings outlast that recording's lab, since a plain start of the same lab finds them.
func (r *run) importedMark() string { return string(r.flashFolder()) + ".imported" }

// withholdsDatagrams reports whether the switches' trap and syslog receivers may be of a stranger's choice.
func (r *run) withholdsDatagrams() bool {
	_, err := os.Stat(r.importedMark())
	return !r.options.AllowReceivers && (err == nil || r.options.origin.Imported)
}

const withheld = "no trap or syslog line goes to %v or anywhere else beyond loopback, since the settings come from somebody else's recording; " +
	"`isrsim up --resume --allow-receivers` allows that"

// whyNotSent is for the CLI, so that its tests of a receiver do not claim to have sent what the outbox drops.
func (r *run) whyNotSent(to netip.AddrPort) error {
	switch {
	case r.options.Seat.isSet():
		return errors.New("a seat of a class sends nothing to real addresses")
	case r.outbox.Withheld != nil && !to.Addr().IsLoopback():
		return errors.New("a lab from somebody else's recording sends only to loopback")
	}
	return nil
}

func (a *App) tellOfWithheld(to netip.AddrPort) {
	a.toldOfWithheld.Do(func() { log.Printf(withheld, to) })
}

// markImportedFlash comes before the folder gets that flash. It also tells at once of a receiver that is withheld.
func (r *run) markImportedFlash() error {
	switch {
	case r.rewound:
		return nil
	case r.outbox.Withheld == nil:
		_ = os.Remove(r.importedMark()) // mostly there is none
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(r.importedMark()), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(r.importedMark(), nil, 0o600); err != nil {
		return err
	}
	return r.loop.Do(func() {
		for _, c := range r.managed {
			for _, to := range receiversOf(c.Config()) {
				if !to.Addr().IsLoopback() {
					r.app.toldOfWithheld.Do(func() { r.app.say(withheld, to) })
				}
			}
		}
	})
}

func receiversOf(config chassis.Config) (all []netip.AddrPort) {
	for _, receiver := range config.SNMP.Traps {
		all = append(all, receiver.Address)
	}
	for _, receiver := range config.Syslog.Receivers {
		all = append(all, receiver.Address)
	}
	return all
}
