/** The interfaces that a plug-in implements to support another kind of device memory. Applications need none of it. */
package io.jfabric.hmem.spi;
