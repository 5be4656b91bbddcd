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

// Fetcher returns what reads a file of the file area or, if there is none and the
// settings name an FTP server, of that server. Call that outside the model's goroutine.
func (c *Chassis) Fetcher() func(name string) ([]byte, error) {
	server, obstacle := c.config.FTP.Server, c.ftpObstacle()
	return func(name string) ([]byte, error) {
		data, err := c.files.Read(name)
		if _, absent := errors.AsType[flash.NoFileError](err); !absent {
			return data, err
		}
		if !server.IsValid() {
			return nil, fmt.Errorf("%w in the file area; upload it by SFTP or scp, or set an FTP server", err)
		}
		err = obstacle
		if err == nil {
			data, err = c.ftp.Read(name)
			if err == nil {
				return data, nil
			}
		}
		return nil, fmt.Errorf("%s is not in the file area, and FTP server %s failed: %w", name, server, err)
	}
}

func (c *Chassis) ftpObstacle() error {
	ftp, account := c.config.FTP, c.firmware.FTP
	err := c.CheckRoute(ftp.Server)
	if err == nil && (ftp.Username != account.Name || ftp.Password != account.Password) {
		return errors.New("login incorrect; set the FTP user name and password")
	}
	return err
}
