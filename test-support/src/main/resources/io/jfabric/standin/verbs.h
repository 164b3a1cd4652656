/* A stand-in for libibverbs within one process. See the class VerbsCards for its cards and its rules. */
#define _GNU_SOURCE
#include <errno.h>
#include <infiniband/verbs.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#undef ibv_query_port
#undef ibv_reg_mr

enum { MAX_INLINE = 60, MAX_READS = 4, MAX_OBJECTS = 1 << 14, GIDS = 8, PKEYS = 4, MAX_MESSAGE = 1 << 30 };

struct port {
	enum ibv_port_state state;
	bool ethernet;
	enum ibv_mtu mtu;
	uint16_t lid; /* on Ethernet, the last byte of the IP address */
	uint16_t pkeys[PKEYS];
};

struct card {
	struct ibv_device device;
	int port_count;
	struct port ports[2];
	bool failed;
};

struct context {
	struct verbs_context verbs;
	struct card *card;
	struct context *next;
	struct ibv_async_event events[MAX_OBJECTS];
	unsigned raised, taken;
	int children;
};

struct pd { struct ibv_pd pd; int children; };
struct dm { struct ibv_dm dm; size_t length; int users; char bytes[]; };
struct mr { struct ibv_mr mr; int access; char *bytes; struct dm *dm; };
struct ah { struct ibv_ah ah; struct ibv_ah_attr attr; };
struct channel { struct ibv_comp_channel channel; struct cq *cq; };
struct entry { struct ibv_wc wc; unsigned long frees; /* the send queue's places up to here */ };

struct cq {
	struct ibv_cq cq;
	struct entry *entries;
	unsigned long head, tail;
	bool armed;
	int users, unacknowledged;
};

struct receive { uint64_t id; struct ibv_sge sge; };
struct receives { struct receive *slots; unsigned long size, head, tail; };
struct srq { struct ibv_srq srq; struct receives receives; int users; };
struct request { struct ibv_send_wr wr; struct ibv_sge sge; char bytes[MAX_INLINE]; };

struct qp {
	struct ibv_qp qp;
	struct ibv_qp_cap cap;
	struct ibv_qp_attr attr;
	struct receives receives;
	struct request *requests;
	unsigned long posted, run, freed;
	bool stalled;
	int unacknowledged;
};

/* What stand_in_count tells. */
extern struct counts { long posts, signalled, inlined, rdma, refills, connections, queue_pairs, objects; } counts;

extern pthread_mutex_t lock;
extern struct qp *queue_pairs[MAX_OBJECTS];
extern struct mr *regions[MAX_OBJECTS];

static inline void unlock(int *unused)
{
	(void)unused;
	pthread_mutex_unlock(&lock);
}

#define LOCKED __attribute__((cleanup(unlock), unused)) int locked = pthread_mutex_lock(&lock)

/* For what would corrupt memory or hang on a card. */
#define REQUIRE(condition)                                                             \
	do {                                                                           \
		if (!(condition)) {                                                    \
			fprintf(stderr, "verbs stand-in: %s: not %s\n", __func__, #condition); \
			abort();                                                       \
		}                                                                      \
	} while (0)

static inline struct context *context_of(struct ibv_context *context)
{
	return (struct context *)verbs_get_ctx(context);
}

static inline struct port *port_of(struct qp *qp)
{
	return &context_of(qp->qp.context)->card->ports[qp->attr.port_num - 1];
}

bool gid_at(const struct port *port, unsigned index, struct ibv_gid_entry *entry);
void raise_event(struct ibv_context *context, enum ibv_event_type type, struct qp *qp);
void enter_error(struct qp *qp);
void resume_stalled(void);
void install_data_path(struct ibv_context_ops *ops);
