package termserver

import gossh "golang.org/x/crypto/ssh"

// Signers returns the keys for another server, without those that only old clients need.
func (k *HostKeys) Signers() (signers []gossh.Signer) {
	for _, signer := range k.modern() {
		signers = append(signers, signer)
	}
	return signers
}
