// Package browser tests the trace viewer's page in Chromium.
//
// It is a module of its own, so that programs which import Starling do not depend on the browser's driver.
package browser
