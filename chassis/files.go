package chassis

import (
	"errors"
	"fmt"

	"github.com/isrsim/isrsim/internal/firmware"
	"github.com/isrsim/isrsim/internal/flash"
)

// The one account of the modelled FTP server.
const (
	ftpUsername = "ftp"
	ftpPassword = "voltaire"
)

// Surroundings is what the switches of a lab share, and what outlasts the program outside any one of them.
type Surroundings struct {
	// FTP holds the files of the modelled FTP server, which answers at any address in reach.
	FTP    *flash.Area
	ledger *firmware.Ledger
	// Problem says that the chips' firmware could not be read.
	Problem error
}

// NewSurroundings takes up what a store holds.
func NewSurroundings(store flash.Store) *Surroundings {
	ledger, err := firmware.OpenLedger(store)
	return &Surroundings{FTP: flash.NewArea(store, "ftp.site"), ledger: ledger, Problem: err}
}

// Join gives a chassis its lab's surroundings in place of its own. Call it before the mains come on.
func (c *Chassis) Join(around *Surroundings) { c.ftp, c.ledger = around.FTP, around.ledger }

// Files returns the area that SFTP and scp reach. It may be used outside the world.
func (c *Chassis) Files() *flash.Area { return c.files }

// HoldsSecrets reports whether a file is an export of settings, which has their hashes, keys and passphrases.
func HoldsSecrets(file []byte) bool {
	_, err := configFormat.Unwrap(file)
	return err == nil
}

// Fetcher returns what reads a file of the file area or, if there is none and the
// settings name an FTP server, of that server. Call that outside the world.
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
		if err = obstacle; err == nil {
			if data, err = c.ftp.Read(name); err == nil {
				return data, nil
			}
		}
		return nil, fmt.Errorf("%s is not in the file area, and FTP server %s failed: %w", name, server, err)
	}
}

func (c *Chassis) ftpObstacle() error {
	ftp := c.config.FTP
	err := c.Reach(ftp.Server)
	if err == nil && (ftp.Username != ftpUsername || ftp.Password != ftpPassword) {
		return errors.New("login incorrect; set the FTP user name and password")
	}
	return err
}
