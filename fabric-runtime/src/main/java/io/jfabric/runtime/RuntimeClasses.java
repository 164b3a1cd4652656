package io.jfabric.runtime;

import io.jfabric.os.Initialisers;

/** The {@link Initialisers} of jobs and asynchronous endpoints. */
final class RuntimeClasses {
    static final Initialisers ALL = new Initialisers(RuntimeClasses.class, """
            AsyncEndpoint Dispatcher Job Locations Locations$1 Parts Reducer Reduction Values collective.CallLog
            collective.CallLog$Kind collective.Combiner$1 collective.Control collective.Control$Kind collective.Deadlocks
            collective.Kernels$1 collective.RecordedSteps$Action collective.Scratch collective.Span collective.TeamWindow$1
            collective.Transmission$Use collective.Waits
            """);

    private RuntimeClasses() {}
}
