package chassis

import (
	"errors"
	"fmt"

	"github.com/isrsim/isrsim/internal/flash"
	"github.com/isrsim/isrsim/internal/flash/fwimage"
)

// Site is what the switches of a lab share: an FTP server, and the firmware
// in their chips, which goes wherever its board goes.
type Site struct {
	// FTP holds the files of the modelled FTP server, which answers at any address in reach.
	FTP    *flash.Area
	ledger *fwimage.Ledger
}

// OpenSite takes up what a store holds. If the chips' firmware cannot be read,
// it returns that error and a site that works, whose chips are as from the factory.
func OpenSite(store flash.Store) (*Site, error) {
	ledger, err := fwimage.OpenLedger(store)
	return &Site{FTP: flash.NewArea(store, ftpArea), ledger: ledger}, err
}

// Files returns the area that SFTP and scp reach. It may be used outside the model's goroutine.
func (c *Chassis) Files() *flash.Area { return c.files }

// IsExport reports whether a file is one that ExportConfig has made.
func IsExport(file []byte) bool {
	_, err := configFormat.Unwrap(file)
	return err == nil
}

// Fetch reads a file of the file area or, if there is none and the settings name an FTP server, of that server.
func (c *Chassis) Fetch(name string) ([]byte, error) {
	data, err := c.files.Read(name)
	if _, absent := errors.AsType[flash.NoFileError](err); !absent {
		return data, err
	}
	server := c.config.FTP.Server
	if !server.IsValid() {
		return nil, fmt.Errorf("%w in the file area; upload it by SFTP or scp, or set an FTP server", err)
	}
	data, err = c.fetchByFTP(name)
	if err != nil {
		return nil, fmt.Errorf("%s is not in the file area, and FTP server %s failed: %w", name, server, err)
	}
	return data, nil
}

func (c *Chassis) fetchByFTP(name string) ([]byte, error) {
	ftp, account := c.config.FTP, c.firmware.FTP
	if err := c.CheckRoute(ftp.Server); err != nil {
		return nil, err
	}
	if ftp.Username != account.Name || ftp.Password != account.Password {
		return nil, errors.New("login incorrect; set the FTP user name and password")
	}
	return c.ftp.Read(name)
}
