package builddir

import "os"

// On Windows each user has a folder for temporary files to themselves.
func isPrivate(os.FileInfo) bool { return true }
