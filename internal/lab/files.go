package lab

import (
	"fmt"
	"strings"

	"github.com/isrsim/isrsim/chassis"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
	"github.com/isrsim/isrsim/internal/flash/redact"
)

// PutFile does what an upload by SFTP would.
type PutFile struct {
	Chassis string `json:"chassis,omitempty" kinds:"chassis" maxLength:"256" doc:"The first if left out"`
	Name    string `json:"name" maxLength:"100" example:"isr9288-3.4.6.img"`
	Data    []byte `json:"data" doc:"Up to 750 KiB, in base64"`
	FTP     bool   `json:"ftp,omitempty" doc:"Put it on the lab's modelled FTP server instead"`
}

var _ = define[PutFile](Verb{Name: "image put", Summary: "Put a file into a switch's file area", Role: Owner})

func (a PutFile) apply(l *Lab) (Result, error) {
	if a.FTP {
		return said(a.Name+" is on the lab's FTP server", l.Site().FTP.Write(a.Name, a.Data))
	}
	c, err := l.Chassis(a.Chassis)
	if err != nil {
		return Result{}, err
	}
	if !c.Managed() {
		return Result{}, fmt.Errorf("%s is externally managed and has no file area; use: isrsim i2c %[1]s --update FILE", c.Name())
	}
	if !c.Firmware().HasFiles {
		return Result{}, fmt.Errorf("%s has no file area; use: isrsim i2c %[1]s --update FILE", c.Name())
	}
	return said(a.Name+" is in the file area of "+c.Name(), c.Files().Write(a.Name, a.Data))
}

func (a PutFile) command() []string {
	if a.FTP {
		return []string{"image", "put", a.Name, "--ftp"}
	}
	return strings.Fields("image put " + a.Name + " " + a.Chassis)
}

func (a PutFile) public() (_ Action, differs bool) {
	a.Data, differs = redact.File(a.Data)
	return a, differs
}

// UpdateByI2C writes chip firmware over the service cable, and restarts the switch.
type UpdateByI2C struct {
	Chassis string `json:"chassis,omitempty" kinds:"chassis" maxLength:"256" doc:"The first if left out"`
	Data    []byte `json:"data" doc:"Up to 750 KiB, in base64"`
}

var _ = define[UpdateByI2C](Verb{Name: "i2c update", Summary: "Update a switch's chip firmware over I²C", Role: Trainee})

func (a UpdateByI2C) apply(l *Lab) (Result, error) {
	image, err := fwimage.Parse(a.Data)
	if err != nil {
		return Result{}, InvalidError{err}
	}
	c, err := l.Chassis(a.Chassis)
	if err != nil {
		return Result{}, err
	}
	update, err := c.PlanI2CUpdate(image)
	if err != nil {
		return Result{}, err
	}
	update.Start()
	return Result{Updates: []*chassis.Update{update}}, nil
}

func (a UpdateByI2C) command() []string {
	return strings.Fields("i2c " + a.Chassis + " --update IMAGE")
}

// public has nothing to hide: an image holds no password.
func (a UpdateByI2C) public() (Action, bool) { return a, false }
