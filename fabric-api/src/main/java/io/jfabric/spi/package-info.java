/** What a provider implements, and the settings through which it is configured. Applications need none of it. */
package io.jfabric.spi;
