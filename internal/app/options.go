package app

import (
	"net/netip"
	"os"
	"time"

	"github.com/isrsim/isrsim/internal/access/rig"
	"github.com/isrsim/isrsim/internal/access/termserver"
	"github.com/isrsim/isrsim/internal/base/heap"
	"github.com/isrsim/isrsim/internal/base/labdir"
	"github.com/isrsim/isrsim/internal/base/text"
	"github.com/isrsim/isrsim/internal/files/labfile"
	"github.com/isrsim/isrsim/internal/files/record"
	"github.com/isrsim/isrsim/internal/lab"
	"github.com/isrsim/isrsim/internal/sim/loop"
	"github.com/isrsim/isrsim/internal/verdict/scenario"
)

// Options say which lab to run, and how.
type Options struct {
	// Spec and Lab are set by UseLab or UseExercise, but for the seed and WithoutSM.
	Spec lab.Spec
	Lab  lab.Options
	// Profiles are files with further models.
	Profiles []string
	// Resume goes on where the folder's last lab stopped, and Recording where that file ends. Either takes the place of a lab.
	Resume    bool
	Recording string
	// ResumeIsOptional says that a lab was named too, for the case that it was not the last.
	ResumeIsOptional bool

	Dir  labdir.Dir
	Pace loop.Pace
	// KeepPace lets a recording say how the clock runs.
	KeepPace bool
	// Cold hands the lab over at power-on, so that the boot can be watched.
	Cold bool
	// Fresh discards the lab's flash first.
	Fresh bool
	// Listen is where the listeners bind; the zero value means 127.0.0.1.
	Listen netip.Addr
	Ports  Ports
	// StandardPorts gives each chassis a loopback address of its own, with the services' usual ports.
	StandardPorts bool
	// Serial puts consoles, by chassis name, on other lines than an unpaced pty.
	Serial map[string]termserver.Line
	// AllowFactoryPasswords lets SSH and telnet listen beyond loopback although the passwords are public.
	AllowFactoryPasswords bool
	// AllowReceivers lets traps and syslog go beyond loopback although the settings come from somebody else's recording.
	AllowReceivers bool
	// Ibsim, unless empty, is the IBSIM_SOCKNAME under which the lab also speaks ibsim's protocol.
	Ibsim string
	// ModernPMA turns that option of the spec on.
	ModernPMA bool
	Rig       RigLine
	// Sensors are those that follow files.
	Sensors []rig.Source
	// Exercise is set by UseExercise.
	Exercise *scenario.Exercise
	// Exercises is the folder of the owner's own exercises; the one in Dir if empty.
	Exercises scenario.Library
	// Seat is set for a lab of a class.
	Seat Seat
	// Throwaway says that the folder is deleted with the lab, so that flash and the recording need never reach the disk.
	Throwaway bool
	// Stage, if set, is told of each stage of the start. describe says how far that has come, and may be called from any goroutine.
	Stage func(describe func() string)
	// Say, if set, is told what the user should know of the start. The log is told otherwise.
	Say func(string)

	// isOwned says that an Owner will start the lab that is asked for in this one's place.
	isOwned bool
	// origin says where Spec came from.
	origin record.Origin
	// plain is the last lab before this one that was no exercise.
	plain record.Origin
	// inherited is the panel's socket of the lab that this one replaces.
	inherited *os.File
}

// UseLab makes the options those of a preset, a lab file or a fabric dump; for "", of the default preset.
func (o *Options) UseLab(name string) error { return o.useLab(&text.Files{}, name) }

func (o *Options) useLab(files *text.Files, name string) error {
	heap.Reserve(bytesToRead(files, name))
	profiles, err := labfile.LoadProfiles(files, o.Profiles)
	if err != nil {
		return err
	}
	o.Spec, err = profiles.Open(files, name)
	o.origin = record.Origin{Lab: name, Profiles: o.Profiles, Files: files.Content}
	return err
}

// UseExercise makes the options those of an exercise's lab, which always starts fresh and booted.
func (o *Options) UseExercise(exercise *scenario.Exercise) {
	o.Exercise, o.Spec, o.Fresh, o.Cold, o.Lab.WithoutSM = exercise, exercise.Spec, true, false, false
	o.origin = record.Origin{Lab: exercise.Argument, IsExercise: true, Files: exercise.Files.Content}
}

// useOrigin makes the options those of a recording's lab. It reads no file but those that the recording holds.
func (o *Options) useOrigin(origin record.Origin) error {
	files := &text.Files{Content: origin.Files, Closed: true}
	if origin.IsExercise {
		exercise, err := scenario.OpenFrom(files, origin.Lab, origin.Seed)
		if err != nil {
			return err
		}
		exercise.Untrusted = origin.Imported && !exercise.IsBuiltin()
		o.UseExercise(exercise)
	} else {
		o.Profiles = origin.Profiles
		if err := o.useLab(files, origin.Lab); err != nil {
			return err
		}
	}
	o.origin, o.Fresh, o.Cold, o.ModernPMA = origin, false, origin.Cold, origin.ModernPMA
	o.Spec.Seed, o.Spec.WithoutSM = nil, false
	o.Lab.Seed, o.Lab.Epoch, o.Lab.WithoutSM = origin.Seed, origin.Epoch, origin.WithoutSM
	if origin.Imported {
		// Where this machine listens is not for somebody else's file to say.
		o.Spec.Listen = lab.ListenSpec{}
		for index := range o.Spec.Chassis {
			o.Spec.Chassis[index].Listen = lab.AccessSpec{}
		}
	}
	return nil
}

// settle fills in what has been left open.
func (o *Options) settle() {
	if asked, err := netip.ParseAddr(o.Spec.Listen.Address); err == nil && !o.Listen.IsValid() {
		o.Listen = asked
	}
	if !o.Listen.IsValid() {
		o.Listen = loopback
	}
	if o.Pace != loop.Manual && o.Lab.Epoch.IsZero() {
		o.Lab.Epoch = time.Now().UTC().Truncate(time.Second)
	}
	o.Spec.ModernPMA = o.Spec.ModernPMA || o.ModernPMA
}
