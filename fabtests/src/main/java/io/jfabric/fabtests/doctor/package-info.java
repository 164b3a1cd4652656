/** Checks a host for what jfabric needs. The {@code Doctor} runs each check, and each gives one or more {@code Finding}s. */
@NullMarked
package io.jfabric.fabtests.doctor;

import org.jspecify.annotations.NullMarked;
